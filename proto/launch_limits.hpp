#pragma once

#include <array>
#include <cstdint>
#include <lull/shape.hpp>
#include <string_view>

namespace lull {

// The shapes that one kernel can be launched in on its device.
struct LaunchLimits {
  bool exact_items = false;                       // OpenCL: blocks must divide the work-items
  std::uint32_t block_threads = 0;                // in one block
  std::array<std::uint32_t, 3> block{};           // along each axis
  std::array<std::uint64_t, 3> grid{};            // blocks along each axis
  std::array<std::uint32_t, 3> required_block{};  // zero unless the kernel names one
  std::uint32_t preferred_threads = 0;            // zero leaves the choice to the driver
  std::uint64_t shared_bytes = 0;                 // dynamic shared memory, or all `local` arguments together
};

// `shape` with its block chosen, unless that is the driver's choice. Throws `invalid_argument`, naming
// `kernel` and the limit, if the device could not run it.
Shape fit_shape(const Shape& shape, const LaunchLimits& limits, std::string_view kernel);

inline bool is_empty(const Shape& shape) { return !shape.items[0] || !shape.items[1] || !shape.items[2]; }

// Along one axis of a shape whose block is chosen.
inline std::uint64_t block_count(const Shape& shape, int axis) {
  return shape.items[axis] / shape.block[axis] + (shape.items[axis] % shape.block[axis] != 0);
}

// In all. Where the block is the driver's choice, a guess.
inline std::uint64_t block_count(const Shape& shape) {
  constexpr std::uint64_t usual_threads = 256;
  if (!shape.block[0])
    return (shape.items[0] * shape.items[1] * shape.items[2] + usual_threads - 1) / usual_threads;
  return block_count(shape, 0) * block_count(shape, 1) * block_count(shape, 2);
}

}  // namespace lull
