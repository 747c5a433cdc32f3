// Which block sizes suit which kind of device.
#pragma once

#include <vector>

#include "proto/launch_limits.hpp"

namespace lull::daemon {

using BlockSize = std::array<std::uint32_t, 3>;

struct BlockTaste {
  bool is_cpu = false;
  std::uint32_t compute_units = 1;
  std::uint32_t step = 32;  // a warp, a wavefront or a vector
};

// For someone who has to name one size.
std::uint32_t suggested_threads(const LaunchLimits& limits, const BlockTaste& taste);

// The block of `fitted`, and then the others that are worth a try. All run exactly the same work-items: those
// of `fitted`, which on CUDA must have been rounded up to its blocks.
std::vector<BlockSize> blocks_to_try(const Shape& fitted, const LaunchLimits& limits,
                                     const BlockTaste& taste);

}  // namespace lull::daemon
