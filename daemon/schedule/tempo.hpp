#pragma once

#include <algorithm>

#include "proto/clock.hpp"
#include "proto/job_key.hpp"

namespace lull::daemon {

// Tells whether a queue is in a run of brief jobs of one kernel and shape, each waited for. A job was brief
// if the next came soon after it, which takes no timer to see.
class Tempo {
 public:
  bool is_brisk(JobKey key) const { return key.shape == shape_ && streak_ >= streak_needed_; }

  // A job came at `now` to an idle queue, one of `busy_queues`.
  void arrived(JobKey key, TimePoint now, std::size_t busy_queues) {
    // In a crowd, much of the gap is the wait for the others' launches.
    constexpr std::size_t few = 16;
    const Duration gap = now - last_arrival_ - 10us * std::int64_t(std::max(busy_queues, few) - few);
    // Others may have been held up on the strength of the run, so the next has to be longer.
    if (gap > 2ms && streak_ >= streak_needed_) streak_needed_ = std::min(2 * streak_needed_, 128);
    const bool was_brief = gap < 200us;
    streak_ = was_brief && key.shape == shape_ ? std::min(streak_ + 1, streak_needed_) : 0;
    shape_ = key.shape;
    last_arrival_ = now;
  }

 private:
  TimePoint last_arrival_;
  std::uint32_t shape_ = 0;
  int streak_ = 0;
  int streak_needed_ = 16;
};

// Jobs that share a launch are all reported when the slowest ends, so they should take about as long.
inline bool keeps_pace(Duration one, Duration other) { return std::chrono::abs(one - other) <= 10us; }

}  // namespace lull::daemon
