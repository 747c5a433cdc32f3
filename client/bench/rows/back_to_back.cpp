// Row 3: kernels that are submitted without waiting.
#include "client/bench/hold_jobs.hpp"
#include "client/bench/rows/rows.hpp"

namespace lull::bench {
namespace {

constexpr std::array holds{Hold{200us}, Hold{1ms}, Hold{2700us}, Hold{10ms}};
constexpr std::size_t half_window = 32;

// Long kernels get more time, or the window would never fill.
std::size_t job_count(const Setup& setup, Hold hold) {
  return std::max(hold.jobs_in(1.5 * setup.case_time), Hold{3ms}.jobs_in(setup.case_time));
}

template <class Side, class Feed>
Throughput measure_feeding(const Side& side, Hold hold, const Feed& feed) {
  const std::size_t count = job_count(side.setup, hold);
  HoldJobs jobs(side, hold, count);
  const Meter meter(side.servers);
  feed(jobs, count);
  jobs.wait();
  const Usage usage = meter.read();
  jobs.checked_durations();
  return {double(count), usage};
}

void submit_at_once(HoldJobs& jobs, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) jobs.submit();
}

// A launch into the driver's full queue spins, so a careful program sleeps until half of its window is free.
void submit_in_window(const DirectSide& side, HoldJobs& jobs, std::size_t count) {
  std::array<direct::Mark, 2> marks{};
  for (std::size_t first = 0; first < count; first += half_window) {
    direct::Mark& mark = marks[first / half_window % 2];
    side.driver->wait_for(mark);
    submit_at_once(jobs, std::min(half_window, count - first));
    side.driver->place(mark, side.stream);
  }
}

struct Baselines {
  Throughput full_queue, window;
};

Baselines measure_baselines(const DirectSide& side, Hold hold) {
  const auto windowed = [&](HoldJobs& jobs, std::size_t count) { submit_in_window(side, jobs, count); };
  return {measure_feeding(side, hold, submit_at_once), measure_feeding(side, hold, windowed)};
}

}  // namespace

Findings measure_back_to_back(const Setup& setup) {
  const auto ours = on_lull(setup, {}, [](const LullSide& side) {
    return for_each_case(holds, [&](Hold hold) { return measure_feeding(side, hold, submit_at_once); });
  });
  const auto theirs = on_driver(setup, direct::Waiting::blocking, [](const DirectSide& side) {
    return for_each_case(holds, [&](Hold hold) { return measure_baselines(side, hold); });
  });

  Findings findings;
  for (std::size_t i = 0; i < holds.size(); ++i) {
    const auto& [full_queue, window] = theirs[i];
    findings.cases.push_back(
        {holds[i].name(),
         {job_figures("lull", ours[i]), job_figures("full", full_queue), job_figures("window", window)},
         {{"rate", ours[i].rate() / full_queue.rate(), "x", at_least, 0.99},
          {"cpu", ours[i].usage.cpu_percent() - window.usage.cpu_percent(), "pt", at_most, 2}}});
  }
  return findings;
}

}  // namespace lull::bench
