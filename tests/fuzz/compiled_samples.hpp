#pragma once

#include "daemon/compile/compiler.hpp"

namespace lull::fuzz {

inline constexpr int sample_chip = 90;

// What NVRTC makes of a few kernels; nothing if it is not installed.
const std::vector<daemon::Binary>& compiled_samples();

}  // namespace lull::fuzz
