#pragma once

#include "proto/clock.hpp"

namespace lull::bench {

using Seconds = std::chrono::duration<double>;

inline Seconds since(Clock::time_point start) { return Clock::now() - start; }

inline double in_us(Seconds time) { return time.count() * 1e6; }
inline double in_ms(Seconds time) { return time.count() * 1e3; }

}  // namespace lull::bench
