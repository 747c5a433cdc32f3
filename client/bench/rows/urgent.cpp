// Row 17: a short job beside kernels that fill the chip.
#include <thread>

#include "client/bench/hold_jobs.hpp"
#include "client/bench/rows/rows.hpp"

namespace lull::bench {
namespace {

constexpr Hold urgent_job{20us};
constexpr Seconds block_time = 50us;
constexpr std::uint32_t waves = 100;
constexpr std::size_t most_jobs = 20'000;

struct Filler {
  std::uint32_t blocks, threads;
  std::uint64_t ticks;
  std::uint32_t jobs;
};

Filler filler_for(const LullSide& side, Seconds time) {
  const DeviceInfo& device =
      *std::ranges::find(side.client.devices().found, side.setup.chosen.id, &DeviceInfo::id);
  // Two blocks of 1,024 fill a multiprocessor of today's large cards.
  return {device.compute_units * waves * (device.is_gpu ? 2 : 1), device.is_gpu ? 1024U : 1U,
          std::uint64_t(block_time.count() * side.setup.ticks_per_second),
          std::uint32_t(1.5 * time / (waves * block_time)) + 2};
}

// They come at all phases of the long kernels.
Spread time_urgent_jobs(HoldJobs& jobs, Seconds time) {
  std::vector<Seconds> round_trips;
  for (const auto start = Clock::now();
       round_trips.empty() || (since(start) < time && round_trips.size() < most_jobs);) {
    std::this_thread::sleep_for(200us + round_trips.size() * 37 % 500 * 1us);
    const auto submitted = Clock::now();
    jobs.submit();
    jobs.wait();
    round_trips.push_back(since(submitted));
  }
  jobs.checked_durations();
  return spread_of(round_trips);
}

struct Outcome {
  Spread spread;
  Filler filler;
};

Outcome through_lull(const LullSide& crowd, Wait wait, Seconds time) {
  const LullSide urgent(crowd.setup, {.wait = wait, .group = "bench", .priority = Priority::high});
  HoldJobs jobs(urgent, urgent_job, most_jobs);
  const Filler filler = filler_for(crowd, time);
  const auto count = crowd.client.buffer<std::uint32_t>(1);
  const Kernel occupy = crowd.program.kernel("occupy");
  for (std::uint32_t job = 0; job < filler.jobs; ++job) {
    Job submitted = crowd.queue.submit(occupy, grid(filler.blocks, filler.threads), count, filler.ticks);
    if (job == 0) submitted.wait();
  }
  const Spread spread = time_urgent_jobs(jobs, time);
  verify(count.to_vector()[0] == filler.jobs, "a long kernel did not run once");
  return {spread, filler};
}

Spread on_a_plain_stream(const DirectSide& side, const Filler& filler, Seconds time) {
  HoldJobs jobs(side, urgent_job, most_jobs);
  const direct::Stream crowd = side.driver->new_stream();
  const direct::Slice count = side.allocate_zeroed(sizeof(std::uint32_t));
  side.finish();
  const direct::Function occupy = side.function("occupy");
  for (std::uint32_t job = 0; job < filler.jobs; ++job)
    side.driver->launch(crowd, occupy, {filler.blocks, filler.threads}, {count, filler.ticks});
  const Spread spread = time_urgent_jobs(jobs, time);
  side.driver->finish(crowd);
  verify(side.to_vector<std::uint32_t>(count)[0] == filler.jobs, "a long kernel did not run once");
  return spread;
}

Figures figures(const std::string& side, const Spread& spread) {
  return {side, {{"round_trip_us", {{"p50", in_us(spread.p50)}, {"p99", in_us(spread.p99)}}}}};
}

}  // namespace

Findings measure_urgent_jobs(const Setup& setup) {
  const Seconds time = 5 * setup.case_time;
  Findings findings;
  std::optional<Spread> plain;
  for (const Wait wait : {Wait::automatic, Wait::spin}) {
    const auto lull = on_lull(setup, {.group = "bench"},
                              [&](const LullSide& side) { return through_lull(side, wait, time); });
    if (!plain)
      plain = on_driver(setup, direct::Waiting::spin,
                        [&](const DirectSide& side) { return on_a_plain_stream(side, lull.filler, time); });
    findings.cases.push_back({wait == Wait::spin ? "spinning" : "default wait",
                              {figures("lull", lull.spread), figures("plain stream", *plain)},
                              {{"p99", in_us(lull.spread.p99), "us", at_most, 100}}});
  }
  return findings;
}

}  // namespace lull::bench
