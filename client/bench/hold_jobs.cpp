#include "client/bench/hold_jobs.hpp"

#include <algorithm>

#include "proto/fail.hpp"

namespace lull::bench {

std::string Hold::name() const {
  const std::string time =
      duration < 1ms ? fmt::format("{:g} us", in_us(duration)) : fmt::format("{:g} ms", in_ms(duration));
  return jitter_percent == 0 ? time : fmt::format("{} +-{}%", time, jitter_percent);
}

HoldJobs::HoldJobs(const Setup& setup, Hold hold, std::size_t most_jobs)
    : ticks_per_second_(setup.ticks_per_second),
      ticks_(hold.duration.count() * ticks_per_second_),
      jitter_percent_(hold.jitter_percent),
      most_jobs_(most_jobs) {
  round_trips_.reserve(most_jobs);
}

HoldJobs::HoldJobs(const LullSide& side, Hold hold, std::size_t most_jobs)
    : HoldJobs(side.setup, hold, most_jobs) {
  const auto record = side.client.buffer<std::uint64_t>(record_size());
  const auto latest = std::make_shared<Job>();
  submit_ = [&side, record, latest, kernel = side.program.kernel("hold"), hold](std::uint64_t ticks) {
    *latest = side.queue.submit(kernel, grid(1, 1), record, ticks, hold.jitter_percent);
  };
  wait_ = [latest] { latest->wait(); };
  read_record_ = [record] { return record.to_vector(); };
  warm_up();
}

HoldJobs::HoldJobs(const DirectSide& side, Hold hold, std::size_t most_jobs)
    : HoldJobs(side.setup, hold, most_jobs) {
  const direct::Slice record = side.allocate_zeroed(record_size() * sizeof(std::uint64_t));
  submit_ = [&side, record, function = side.function("hold"), hold](std::uint64_t ticks) {
    side.driver->launch(side.stream, function, {1, 1}, {record, ticks, hold.jitter_percent});
  };
  wait_ = [&side] { side.finish(); };
  read_record_ = [&side, record] { return side.to_vector<std::uint64_t>(record); };
  warm_up();
}

void HoldJobs::warm_up() {
  const bool too_long_to_repeat = double(ticks_) > ticks_per_second_ / 10;
  for (std::size_t i = 0; i < warm_up_jobs; ++i) {
    submit_(too_long_to_repeat ? 0 : ticks_);
    wait_();
  }
}

void HoldJobs::submit() {
  if (submitted_++ == most_jobs_) fail(ErrorCode::internal, "the record has no room for another job");
  submit_(ticks_);
}

void HoldJobs::round_trip() {
  const auto start = Clock::now();
  submit();
  wait();
  round_trips_.push_back(since(start));
}

void HoldJobs::round_trips_for(Seconds time) {
  const auto start = Clock::now();
  do {
    round_trip();
  } while (submitted_ < most_jobs_ && since(start) < time);
}

std::vector<Seconds> HoldJobs::checked_durations() const {
  const std::vector<std::uint64_t> record = read_record_();
  verify(record[0] == warm_up_jobs + submitted_,
         fmt::format("{} kernels ran for {} jobs", record[0], warm_up_jobs + submitted_));
  std::vector<Seconds> durations;
  durations.reserve(submitted_);
  for (const std::uint64_t held : std::span(record).subspan(1 + warm_up_jobs, submitted_)) {
    verify(held >= ticks_ - ticks_ * jitter_percent_ / 100, "a kernel ended early");
    durations.emplace_back(double(held) / ticks_per_second_);
  }
  return durations;
}

Spread HoldJobs::added_latency() const {
  std::vector<Seconds> added = checked_durations();
  for (std::size_t i = 0; i < added.size(); ++i) added[i] = round_trips_.at(i) - added[i];
  return spread_of(added);
}

double measure_ticks_per_second(const DirectSide& side) {
  // The least disturbed of a few jobs: its round trip, and the ticks that it counted.
  const auto best_run = [&](std::uint64_t ticks) {
    const direct::Function hold = side.function("hold");
    std::pair<Seconds, std::uint64_t> best{};
    for (int attempt = 0; attempt < 5; ++attempt) {
      const direct::Slice record = side.allocate_zeroed(2 * sizeof(std::uint64_t));
      const auto start = Clock::now();
      side.driver->launch(side.stream, hold, {1, 1}, {record, ticks, 0U});
      side.finish();
      const Seconds took = since(start);
      if (attempt == 0 || took < best.first) best = {took, side.to_vector<std::uint64_t>(record)[1]};
    }
    return best;
  };
  const Seconds overhead = best_run(0).first;
  for (std::uint64_t ticks = 1 << 16;; ticks *= 4) {
    const auto [took, counted] = best_run(ticks);
    if (took - overhead > 40ms) return double(counted) / (took - overhead).count();
  }
}

}  // namespace lull::bench
