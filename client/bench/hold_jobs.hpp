#pragma once

#include <functional>

#include "client/bench/sides.hpp"

namespace lull::bench {

// How long a kernel stays on the device. Each job's jitter is drawn inside the kernel, so the host cannot
// know it, and the sequence is the same on both sides.
struct Hold {
  Seconds duration;
  std::uint32_t jitter_percent = 0;

  std::size_t jobs_in(Seconds time) const { return std::size_t(time / duration) + 1; }
  std::string name() const;
};

// A series of `hold` kernels in one queue, on either side. It starts warmed up.
class HoldJobs {
 public:
  HoldJobs(const LullSide& side, Hold hold, std::size_t most_jobs);
  HoldJobs(const DirectSide& side, Hold hold, std::size_t most_jobs);

  void submit();
  // For all that were submitted.
  void wait() const { wait_(); }

  // Runs one job, and keeps the time from before its submission to after the wait.
  void round_trip();
  // One at a time, until the time is up or `most_jobs` have run.
  void round_trips_for(Seconds time);

  // Checks that every job ran once and for long enough, and returns how long each took on the device.
  std::vector<Seconds> checked_durations() const;
  // What each round trip took beyond its own kernel, checked likewise.
  Spread added_latency() const;

 private:
  HoldJobs(const Setup& setup, Hold hold, std::size_t most_jobs);
  std::size_t record_size() const { return 1 + warm_up_jobs + most_jobs_; }
  void warm_up();

  double ticks_per_second_;
  std::uint64_t ticks_;
  std::uint32_t jitter_percent_;
  std::size_t most_jobs_;
  std::size_t submitted_ = 0;
  std::vector<Seconds> round_trips_;
  std::function<void(std::uint64_t ticks)> submit_;
  std::function<void()> wait_;
  std::function<std::vector<std::uint64_t>()> read_record_;
};

// Only CUDA promises that the kernel's clock counts nanoseconds.
double measure_ticks_per_second(const DirectSide& side);

}  // namespace lull::bench
