// Rows 11, 12 and 15: many processes, each of which waits for one job at a time.
#include "client/bench/hold_jobs.hpp"
#include "client/bench/rows/rows.hpp"

namespace lull::bench {
namespace {

constexpr std::size_t crowd = 16;
constexpr std::size_t opencl_crowd = 8;

using Holds = std::array<Hold, 2>;
using Rates = std::array<Throughput, 2>;

template <class OpenSide>
Rates measure_together(const Setup& setup, std::size_t count, const Holds& holds, const OpenSide& open_side) {
  const Barrier together(count);
  return sum_of_clients(in_children(count, setup.patience, [&](std::size_t) {
    const auto side = open_side();
    return for_each_case(holds, [&](Hold hold) {
      // Long enough for whatever a side compiles in the background.
      const Seconds warm_up = 2 * setup.case_time;
      together.arrive_and_wait();
      HoldJobs(side, hold, hold.jobs_in(warm_up)).round_trips_for(warm_up);
      HoldJobs jobs(side, hold, hold.jobs_in(setup.case_time));
      const Usage usage =
          measure_in_step(together, side.servers, [&] { jobs.round_trips_for(setup.case_time); });
      return Throughput{double(jobs.checked_durations().size()), usage};
    });
  }));
}

Rates measure_group(const Setup& setup, const Holds& holds) {
  const PrivateDaemon daemon(setup);
  return measure_together(setup, crowd, holds, [&] { return LullSide(setup, {.group = "crowd"}); });
}

using Judge = std::vector<Target> (*)(const Throughput& ours, const Throughput& theirs);

Findings compare(const Setup& setup, const Holds& holds, Judge judge) {
  const Rates ours = measure_group(setup, holds);
  std::optional<Rates> theirs;
  const auto measure_direct = [&](const Sharing& sharing) {
    theirs = measure_together(setup, crowd, holds,
                              [&] { return DirectSide(setup, direct::Waiting::blocking, sharing); });
  };
  Findings findings;
  if (setup.is_cuda())
    findings.notes = with_mps(setup, measure_direct);
  else
    measure_direct({});

  for (std::size_t i = 0; i < holds.size(); ++i) {
    CaseResult& result =
        findings.cases.emplace_back(CaseResult{holds[i].name(), {job_figures("lull", ours[i])}});
    if (!theirs) continue;
    result.sides.push_back(job_figures(setup.is_cuda() ? "MPS" : "direct", (*theirs)[i]));
    result.targets = judge(ours[i], (*theirs)[i]);
  }
  return findings;
}

}  // namespace

Findings measure_crowd_of_long_jobs(const Setup& setup) {
  const Judge judge = [](const Throughput& ours, const Throughput& theirs) -> std::vector<Target> {
    return {{"rate", ours.rate() / theirs.rate(), "x", at_least, 1.1},
            {"jobs/cpu", ours.work_per_cpu_second() / theirs.work_per_cpu_second(), "x", at_least, 3}};
  };
  return compare(setup, {Hold{200us}, Hold{370us}}, judge);
}

Findings measure_crowd_of_short_jobs(const Setup& setup) {
  const Judge judge = [](const Throughput& ours, const Throughput& theirs) -> std::vector<Target> {
    return {{"rate", ours.rate() / theirs.rate(), "x", at_least, 1.3},
            {"cpu", ours.usage.cpu_percent() / theirs.usage.cpu_percent(), "x", at_most, 0.5}};
  };
  return compare(setup, {Hold{20us}, Hold{27us}}, judge);
}

Findings measure_drop_in_crowd(const Setup& setup) {
  constexpr Holds holds{Hold{200us}, Hold{370us}};
  const Rates ours = [&] {
    const PrivateDaemon daemon(setup);
    return measure_together(setup, opencl_crowd, holds, [&] { return DirectSide(setup, DropIn{"crowd"}); });
  }();
  const Rates theirs =
      measure_together(setup, opencl_crowd, holds, [&] { return DirectSide(setup, direct::Waiting::spin); });
  Findings findings;
  for (std::size_t i = 0; i < holds.size(); ++i)
    findings.cases.push_back({holds[i].name(),
                              {job_figures("lull", ours[i]), job_figures("direct", theirs[i])},
                              {{"rate", ours[i].rate() / theirs[i].rate(), "x", at_least, 8}}});
  return findings;
}

}  // namespace lull::bench
