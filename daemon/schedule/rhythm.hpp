#pragma once

#include "proto/vigil.hpp"

namespace lull::daemon {

// Learns when a client that waits for each job will send its next. After a long sleep a launch takes ten
// times its usual time, as the core's caches are cold; knowing the moment lets the worker warm them first.
class Rhythm {
 public:
  // A job came at `now` to an idle queue. Returns when to warm up for the next, if that can be told.
  TimePoint arrived(JobKey key, bool is_copy, TimePoint now) {
    if (last_arrival_ != never) gaps_.learn(last_key_, now - last_arrival_);
    last_arrival_ = now;
    last_key_ = key;
    const auto gap = gaps_.forecast(key);
    // What counts in a long copy is its rate, of which warming up would save under 2%.
    const bool pays =
        gap && !(is_copy && gap->low > 3ms) && gap->low > 3 * wake_up_lead && gap->spread() < wake_up_lead;
    return pays ? now + gap->low - wake_up_lead : never;
  }

 private:
  Predictor gaps_;
  JobKey last_key_;
  TimePoint last_arrival_ = never;
};

}  // namespace lull::daemon
