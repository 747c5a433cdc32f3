#pragma once

#include <chrono>

namespace lull {

// CLOCK_MONOTONIC, so times mean the same in every process.
using Clock = std::chrono::steady_clock;
using TimePoint = Clock::time_point;
using Duration = std::chrono::nanoseconds;

inline constexpr TimePoint never = TimePoint::max();

using namespace std::chrono_literals;

}  // namespace lull
