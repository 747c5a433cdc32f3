// Rows 1 and 2: what waiting for one job at a time adds to its kernel, in time and in CPU.
#include "client/bench/hold_jobs.hpp"
#include "client/bench/rows/rows.hpp"

namespace lull::bench {
namespace {

struct Latency {
  Spread added;
  Usage usage;
};

// Both sides run the same number of jobs, so they meet the same jitter and their CPU times compare.
template <class Side>
Latency measure_latency(const Side& side, Hold hold) {
  const std::size_t count = hold.jobs_in(side.setup.case_time);
  HoldJobs jobs(side, hold, count);
  const Meter meter(side.servers);
  for (std::size_t i = 0; i < count; ++i) jobs.round_trip();
  const Usage usage = meter.read();
  return {jobs.added_latency(), usage};
}

using Judge = std::vector<Target> (*)(Hold, const Latency& ours, const Latency& theirs);

template <std::size_t count>
Findings compare(const Setup& setup, const std::array<Hold, count>& holds, Wait wait, direct::Waiting waiting,
                 Judge judge) {
  const auto measure = [&](const auto& side) {
    return for_each_case(holds, [&](Hold hold) { return measure_latency(side, hold); });
  };
  const auto ours = on_lull(setup, {.wait = wait}, measure);
  const auto theirs = on_driver(setup, waiting, measure);

  const auto figures = [](const std::string& side, const Latency& latency) {
    return Figures{side, {added_us(latency.added), cpu_percent(latency.usage)}};
  };
  Findings findings;
  for (std::size_t i = 0; i < count; ++i)
    findings.cases.push_back({holds[i].name(),
                              {figures("lull", ours[i]), figures(name_of(setup, waiting), theirs[i])},
                              judge(holds[i], ours[i], theirs[i])});
  return findings;
}

}  // namespace

Findings measure_default_wait(const Setup& setup) {
  constexpr std::array holds{Hold{100us},     Hold{370us},     Hold{1ms},     Hold{10ms},
                             Hold{100us, 20}, Hold{370us, 20}, Hold{1ms, 20}, Hold{10ms, 20}};
  const Judge judge = [](Hold hold, const Latency& ours, const Latency& theirs) -> std::vector<Target> {
    const double added = ours.added.p50 / theirs.added.p50;
    if (hold.jitter_percent != 0) return {{"added", added, "x", at_most, 1.15}};
    return {{"added", added, "x", at_most, 0.5},
            {"cpu/job", ours.usage.cpu() / theirs.usage.cpu(), "x", at_most, 1}};
  };
  return compare(setup, holds, Wait::automatic, direct::Waiting::blocking, judge);
}

Findings measure_spin_wait(const Setup& setup) {
  constexpr std::array holds{Hold{100us}, Hold{370us}, Hold{1ms}, Hold{10ms}};
  const Judge judge = [](Hold, const Latency& ours, const Latency& theirs) -> std::vector<Target> {
    return {{"later", in_us(ours.added.p50 - theirs.added.p50), "us", at_most, 3}};
  };
  return compare(setup, holds, Wait::spin, direct::Waiting::spin, judge);
}

}  // namespace lull::bench
