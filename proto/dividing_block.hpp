// Blocks that divide a shape's work-items exactly.
#pragma once

#include <string>

#include "proto/launch_limits.hpp"

namespace lull {

// As many threads as it can have, up to `threads`, and up to `width` of them along x. There it is a multiple
// of `step` if it can be. The shape is not empty.
std::array<std::uint32_t, 3> dividing_block(const Shape& shape, const LaunchLimits& limits,
                                            std::uint32_t threads, std::uint32_t width, std::uint32_t step);

// Empty, unless the shape names no block, and only tiny ones would run it.
std::string warning_of_tiny_blocks(const Shape& shape, const LaunchLimits& limits);

}  // namespace lull
