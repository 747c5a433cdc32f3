#pragma once

#include <algorithm>
#include <utility>

#include "proto/vigil.hpp"

namespace lull::detail {

// Learns whether a queue's thread goes to sleep right after it submits a long job. Its core is then the best
// place for the worker to launch from. A wrong guess holds the job up, so each doubles the proof needed.
class WaitingHabit {
 public:
  // Call it once for each job that finds the queue idle.
  bool will_sleep_at_once() {
    if (!std::exchange(has_slept_at_once_, false)) {
      if (streak_ >= streak_needed_) streak_needed_ = std::min(2 * streak_needed_, 4096);
      streak_ = 0;
      return false;
    }
    streak_ = std::min(streak_ + 1, streak_needed_);
    return streak_ == streak_needed_;
  }

  // A wait began `delay` after the worker was woken, for a job that took `took`.
  void note_wait(Duration delay, Duration took) {
    has_slept_at_once_ = delay < 50us && took > 2 * wake_up_lead;
  }

 private:
  bool has_slept_at_once_ = false;
  int streak_ = 0;
  int streak_needed_ = 4;
};

}  // namespace lull::detail
