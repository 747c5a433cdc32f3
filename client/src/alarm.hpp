#pragma once

#include "proto/vigil.hpp"

namespace lull::detail {

// For a job whose end the worker passes on, as with a GPU's OpenCL. Looking would gain nothing there, but a
// core that has slept long wakes late. So the long sleep ends shortly before the learned end, and the next
// has a timer that is near enough to keep it shallow. It never reads a clock.
class Alarm {
 public:
  Alarm(const Predictor& predictor, JobKey key, TimePoint start) : key_(key), start_(start) {
    const auto forecast = predictor.forecast(key);
    if (forecast && forecast->low > 2 * wake_up_lead && forecast->spread() < wake_up_lead)
      end_ = start + forecast->low;
  }

  // Until when to sleep, if the worker does not wake us first.
  TimePoint next(TimePoint now) const {
    if (end_ == never || now >= end_ + wake_up_lead) return never;
    return now < end_ - wake_up_lead ? end_ - wake_up_lead : end_ + wake_up_lead;
  }

  void ended(Predictor& predictor, TimePoint now) const { predictor.learn(key_, now - start_); }

 private:
  JobKey key_;
  TimePoint start_;
  TimePoint end_ = never;
};

}  // namespace lull::detail
