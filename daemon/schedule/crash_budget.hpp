#pragma once

#include <algorithm>

#include "proto/clock.hpp"

namespace lull::daemon {

// Spaces out the starts of workers that keep dying through no client's fault.
class CrashBudget {
 public:
  // Workers that were started together count once.
  void note_crash(TimePoint started, TimePoint now) {
    if (is_forgotten(now)) crashes_ = 0;
    if (crashes_ && started < last_crash_) return;
    ++crashes_;
    last_crash_ = now;
  }

  // No client should sit through a second hang.
  void note_hang(TimePoint started, TimePoint now) {
    note_crash(started, now);
    crashes_ = std::max(crashes_, allowed_crashes);
  }

  // No worker starts before this.
  TimePoint next_start() const { return last_crash_ + pause(); }
  // Whether clients are refused until then, instead of kept waiting.
  bool is_spent() const { return crashes_ >= allowed_crashes; }
  bool is_forgotten(TimePoint now) const { return now > next_start() + 1min; }

 private:
  static constexpr int allowed_crashes = 3;

  Duration pause() const {
    if (!is_spent()) return crashes_ * crashes_ * 100ms;
    return std::min<Duration>(1s * (1 << std::min(crashes_ - allowed_crashes, 5)), 30s);
  }

  int crashes_ = 0;
  TimePoint last_crash_;
};

}  // namespace lull::daemon
