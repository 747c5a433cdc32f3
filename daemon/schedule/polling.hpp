#pragma once

#include <algorithm>

#include "proto/vigil.hpp"

namespace lull::daemon {

// When to look again at work that no interrupt will report, and that cannot end much before `expected`. Steps
// grow with the time overdue, so both the delay and the CPU spent stay a small share of the wait.
constexpr TimePoint next_poll(TimePoint now, TimePoint expected) {
  constexpr Duration shortest_step = 15us;
  constexpr Duration longest_step = 25ms;
  if (expected - now > 2 * wake_up_lead) return std::min(expected - wake_up_lead, now + longest_step);
  return std::max(expected, now + std::clamp((now - expected) / 8, shortest_step, longest_step));
}

}  // namespace lull::daemon
