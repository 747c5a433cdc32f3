#pragma once

#include <algorithm>
#include <lull/error.hpp>
#include <optional>

#include "proto/clock.hpp"

namespace lull::detail {

// When to try for a worker again, and when to give up. It never reads a clock.
class Retries {
 public:
  explicit Retries(Duration patience) : patience_(patience) {}

  // The pause before the next try, if there is to be one.
  std::optional<Duration> after(const Error& error, TimePoint now) {
    constexpr int most_workers_lost = 6;
    constexpr Duration longest_pause = 250ms;
    if (error.code() == ErrorCode::no_daemon) {
      absent_since_ = std::min(absent_since_, now);
      const Duration absence = now - absent_since_;
      if (absence >= patience_) return std::nullopt;
      return std::min<Duration>(absence / 2 + 5ms, longest_pause);
    }
    absent_since_ = never;
    const bool is_loss = error.code() == ErrorCode::device_lost || error.code() == ErrorCode::interrupted;
    if (!is_loss || ++workers_lost_ == most_workers_lost) return std::nullopt;
    return (workers_lost_ - 1) * 50ms;
  }

  void reset() { *this = Retries(patience_); }

 private:
  Duration patience_;
  TimePoint absent_since_ = never;
  int workers_lost_ = 0;
};

}  // namespace lull::detail
