#pragma once

#include <algorithm>
#include <atomic>

#include "proto/clock.hpp"

namespace lull::daemon {

// A duty cycle that any number of processes draw on. They book device time ahead, and are served in that
// order.
class Budget {
 public:
  // Returns when the work may start. `limit` is the share of the time.
  TimePoint book(Duration work, double limit, TimePoint now) {
    TimePoint former = free_at_;
    while (!free_at_.compare_exchange_weak(former, std::max(former, now - slack) + price(work, limit))) {
    }
    return std::max(former, now - slack);
  }

  // For work that took longer than was booked, or less long.
  void correct(Duration excess, double limit) {
    for (TimePoint former = free_at_;
         !free_at_.compare_exchange_weak(former, former + price(excess, limit));) {
    }
  }

  void forgive() { free_at_ = TimePoint(); }

 private:
  // Makes up for late wake-ups. No more than this can be saved by idling.
  static constexpr Duration slack = 10ms;

  static Duration price(Duration work, double limit) {
    return std::chrono::duration_cast<Duration>(work / limit);
  }

  std::atomic<TimePoint> free_at_;
};

}  // namespace lull::daemon
