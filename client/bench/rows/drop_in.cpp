// Rows 13, 14 and 16, and the smallest round trip: one OpenCL program, on the vendor's driver and on lull's.
#include <deque>

#include "client/bench/hold_jobs.hpp"
#include "client/bench/rows/rows.hpp"
#include "client/bench/words.hpp"

namespace lull::bench {
namespace {

// Half of what PoCL-Remote's authors report for loopback.
constexpr double most_added_us = 30;
constexpr std::size_t most_round_trips = 100'000;

template <class Case, std::size_t count, class Measure>
auto on_both_drivers(const Setup& setup, const std::array<Case, count>& cases, const Measure& measure) {
  const auto program = [&](const DirectSide& side) {
    return for_each_case(cases, [&](const Case& one) { return measure(side, one); });
  };
  const auto ours = on_drop_in(setup, program);
  return std::pair(ours, on_driver(setup, direct::Waiting::spin, program));
}

struct Load {
  Hold hold;
  std::size_t queues;
  double least_rate;
  double most_cpu_percent;

  std::string name() const {
    return hold.name() + (queues > 1 ? ", " + std::to_string(queues) + " queues" : "");
  }
};

Throughput wait_for_each(const DirectSide& side, const Load& load) {
  const std::size_t count = load.hold.jobs_in(2 * side.setup.case_time);
  HoldJobs jobs(side, load.hold, count);
  const Meter meter(side.servers);
  for (std::size_t i = 0; i < count; ++i) jobs.round_trip();
  const Usage usage = meter.read();
  return {double(jobs.checked_durations().size()), usage};
}

Throughput queue_ahead(const DirectSide& side, const Load& load) {
  const std::size_t count = load.hold.jobs_in(2 * side.setup.case_time);
  std::vector<DirectSide> queues(load.queues, side);
  std::deque<HoldJobs> series;
  for (DirectSide& queue : queues) {
    queue.stream = side.driver->new_stream();
    series.emplace_back(queue, load.hold, count);
  }

  const Meter meter(side.servers);
  for (std::size_t i = 0; i < count; ++i)
    for (HoldJobs& jobs : series) jobs.submit();
  for (const DirectSide& queue : queues) side.driver->flush(queue.stream);
  for (const HoldJobs& jobs : series) jobs.wait();
  Throughput all{0, meter.read()};
  for (const HoldJobs& jobs : series) all.work += double(jobs.checked_durations().size());
  return all;
}

template <std::size_t count>
Findings compare(const Setup& setup, const std::array<Load, count>& loads,
                 Throughput (*measure)(const DirectSide&, const Load&)) {
  const auto [ours, theirs] = on_both_drivers(setup, loads, measure);
  Findings findings;
  for (std::size_t i = 0; i < count; ++i)
    findings.cases.push_back(
        {loads[i].name(),
         {job_figures("lull", ours[i]), job_figures("direct", theirs[i])},
         {{"rate", ours[i].rate() / theirs[i].rate(), "x", at_least, loads[i].least_rate},
          {"cpu", ours[i].usage.cpu_percent(), "%", at_most, loads[i].most_cpu_percent}}});
  return findings;
}

Spread time_round_trips(const DirectSide& side, Hold hold) {
  HoldJobs jobs(side, hold, most_round_trips);
  jobs.round_trips_for(side.setup.case_time);
  return jobs.added_latency();
}

Throughput launch_and_read(const DirectSide& side, std::size_t words) {
  const direct::Slice buffer = side.allocate_zeroed(words * sizeof(Word));
  const direct::Function add_value = side.function("add_value");
  const direct::Grid grid = words < 256 ? direct::Grid{1, std::uint32_t(words)} : grid_over(words);
  std::vector<Word> host(words);
  Word steps = 0;
  const auto step = [&] {
    side.driver->launch(side.stream, add_value, grid, {buffer, Word(1)});
    side.driver->read(side.stream, buffer, host.data());
    ++steps;
    verify(host.front() == steps && host.back() == steps, "a read missed its kernel's work");
  };
  while (steps < warm_up_jobs) step();
  const Meter meter(side.servers);
  for (const auto start = Clock::now(); steps == warm_up_jobs || since(start) < side.setup.case_time;) step();
  return {double(steps - warm_up_jobs), meter.read()};
}

}  // namespace

Findings measure_drop_in_waits(const Setup& setup) {
  return compare(setup, std::array{Load{{10ms}, 1, 0.98, 2}, Load{{1ms}, 1, 0.94, 10}}, wait_for_each);
}

Findings measure_drop_in_queues(const Setup& setup) {
  constexpr std::array loads{Load{{10ms}, 1, 0.99, 3}, Load{{1ms}, 1, 0.99, 3}, Load{{10ms}, 8, 0.99, 24},
                             Load{{1ms}, 8, 0.99, 24}};
  return compare(setup, loads, queue_ahead);
}

Findings measure_drop_in_round_trip(const Setup& setup) {
  const auto [ours, theirs] = on_both_drivers(setup, std::array{Hold{}}, time_round_trips);
  const CaseResult result{"empty kernel",
                          {{"lull", {added_us(ours[0])}}, {"direct", {added_us(theirs[0])}}},
                          {{"later", in_us(ours[0].p50 - theirs[0].p50), "us", at_most, most_added_us}}};
  return {{result}, {"The limit is half of PoCL-Remote's published 60 us; PoCL-Remote itself is not run."}};
}

Findings measure_drop_in_reads(const Setup& setup) {
  constexpr std::array<std::size_t, 3> sizes{1, 1024, 16384};
  const auto [ours, theirs] = on_both_drivers(setup, sizes, launch_and_read);
  Findings findings;
  for (std::size_t i = 0; i < sizes.size(); ++i)
    findings.cases.push_back({std::to_string(sizes[i] * sizeof(Word)) + " bytes",
                              {job_figures("lull", ours[i]), job_figures("direct", theirs[i])}});
  return findings;
}

}  // namespace lull::bench
