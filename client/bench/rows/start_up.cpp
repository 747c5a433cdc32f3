// Row 5: from just before a new process is spawned until it has checked its first result.
#include <thread>

#include "client/bench/rows/rows.hpp"
#include "client/bench/sides.hpp"

namespace lull::bench {
namespace {

// So that a worker has let go of one client before the next comes.
constexpr Seconds pause = 20ms;

Seconds time_to_result(const Setup& setup, const Command& command) {
  constexpr std::string_view label = "result at ";
  const Output output = run_program(command, setup.patience);
  const std::size_t at = output.text.find(label);
  verify(at != std::string::npos && !interrupted(), "the new process reported none");
  const std::chrono::nanoseconds reading(std::stoll(output.text.substr(at + label.size())));
  return reading - output.spawned.time_since_epoch();
}

// The first run fills the caches and, with lull, starts the worker.
Spread measure_runs(const Setup& setup, const Command& command) {
  time_to_result(setup, command);
  std::vector<Seconds> samples;
  const auto start = Clock::now();
  while (samples.size() < 3 || since(start) < 2 * setup.case_time) {
    std::this_thread::sleep_for(pause);
    samples.push_back(time_to_result(setup, command));
  }
  return spread_of(samples);
}

Spread measure_through_lull(const Setup& setup) {
  const PrivateDaemon daemon(setup);
  const std::string program = installed_file(LULL_BIN_TO_LIBEXEC "/first-result-lull");
  return measure_runs(setup, {{program, setup.chosen.id, setup.source}});
}

Spread measure_directly(const Setup& setup, const Variables& variables) {
  const std::string program = installed_file(LULL_BIN_TO_LIBEXEC "/first-result-direct");
  const std::string back_end = setup.is_cuda() ? "cuda" : "opencl";
  return measure_runs(setup,
                      {{program, back_end, std::to_string(setup.address.ordinal), setup.binary}, variables});
}

Figures figures(const std::string& side, const Spread& spread) {
  return {side, {Quantity("time_ms", {{"p50", in_ms(spread.p50)}, {"p90", in_ms(spread.p90)}})}};
}

}  // namespace

Findings measure_start_up(const Setup& setup) {
  const Spread ours = measure_through_lull(setup);
  const Spread theirs = measure_directly(setup, setup.driver_variables);
  CaseResult result{"saxpy",
                    {figures("lull", ours), figures("direct", theirs)},
                    {{"time", in_ms(ours.p50), "ms", at_most, 5}}};
  const auto notes = with_mps(setup, [&](const Sharing& mps) {
    result.sides.push_back(figures("MPS", measure_directly(setup, mps.variables)));
  });
  return {{result}, notes};
}

}  // namespace lull::bench
