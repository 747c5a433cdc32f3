#pragma once

#include <optional>

#include "proto/predictor.hpp"

namespace lull {

// A long sleep ends late, and on a core that has gone cold. So it ends this much sooner, and a short one
// follows.
inline constexpr Duration wake_up_lead = 180us;

// Longer jobs gain under 1% from a timed sleep, and a wrong guess would cost them too much.
inline constexpr Duration longest_watched = 50ms;

// Plans when to look whether one job has ended, and learns from the outcome. It never reads a clock.
//
// The plan: sleep until shortly before the learned end, nap across the learned spread, then give up, which
// leaves the wait to the device's interrupt.
class Vigil {
 public:
  Vigil(const Predictor& predictor, JobKey key, TimePoint start);

  // The job was unfinished at `now`. Returns when to look again, which is `now` itself if a nap would not
  // pay; or nothing if there is no telling.
  std::optional<TimePoint> next_look(TimePoint now);

  // The job was found finished at `now`, by a look or by an interrupt.
  void ended(Predictor& predictor, TimePoint now, bool by_interrupt) const;

 private:
  struct Plan {
    Duration approach;  // the look that ends the long sleep
    Duration first;     // the first look that may well succeed
    Duration step;
    Duration last;
    bool is_steady;
  };
  static std::optional<Plan> plan_for(const std::optional<Forecast>& forecast);

  JobKey key_;
  TimePoint start_;
  std::optional<Plan> plan_;
  std::optional<Duration> last_miss_;
  std::optional<Duration> first_miss_;  // of those from `Plan::first` on
};

}  // namespace lull
