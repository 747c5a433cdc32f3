#pragma once

#include "daemon/schedule/window.hpp"

namespace lull::daemon {

// What commands cost on the device, from timing a few of them.
class CostModel {
 public:
  struct Estimate {
    Load load;
    bool wants_timing;
  };

  // What is known already is timed again only now and then, and not while a client waits for it alone.
  Estimate estimate(JobKey key, TimePoint now, bool is_alone) {
    const auto forecast = durations_.forecast(key);
    const bool is_stale = !is_alone && now >= next_sample_;
    if (is_stale) next_sample_ = now + sampling_period;
    return {load_of(forecast), !forecast || is_stale};
  }

  Load load_for(JobKey key) const { return load_of(durations_.forecast(key)); }

  void learn(JobKey key, Duration took) { durations_.learn(key, took); }

 private:
  // A timer costs the device about 4 us.
  static constexpr Duration sampling_period = 10ms;

  Predictor durations_;
  TimePoint next_sample_;
};

}  // namespace lull::daemon
