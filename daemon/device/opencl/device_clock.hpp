#pragma once

#include <algorithm>

#include "proto/clock.hpp"

namespace lull::daemon::opencl {

// Translates a driver's time stamps. The offset moves only as far as it is shown to be wrong, so stamps keep
// their order and distance, and still follow a clock that drifts.
class DeviceClock {
 public:
  // The driver made `stamp` at some time from `before` to `after`.
  void learn(Duration stamp, TimePoint before, TimePoint after) {
    origin_ = std::clamp(origin_, before - stamp, after - stamp);
  }

  TimePoint on_host(Duration stamp) const { return origin_ + stamp; }

 private:
  // From below, since a stamp that is too late could lie in the future.
  TimePoint origin_ = TimePoint::min();
};

}  // namespace lull::daemon::opencl
