#include "proto/launch_limits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "proto/fail.hpp"

namespace lull {
namespace {

using Block = std::array<std::uint32_t, 3>;
constexpr Block unchosen{0, 0, 0};
constexpr std::uint32_t warp = 32;

// Whole warps along x, so that rows are read in one piece, and the other threads along y and z. Those two
// have small grids, so a shape that is long there gets the threads that it needs first.
Block choose_block(const Shape& shape, const LaunchLimits& limits) {
  const std::uint32_t threads = std::bit_floor(limits.preferred_threads);
  const auto covering = [&](int axis, std::uint64_t most) {
    const std::uint64_t wanted = std::min<std::uint64_t>({shape.items[axis], most, threads});
    return std::min(std::uint32_t(std::bit_ceil(wanted)), std::bit_floor(limits.block[axis]));
  };
  const auto needed = [&](int axis) {
    return covering(axis, (shape.items[axis] - 1) / limits.grid[axis] + 1);
  };
  const std::uint32_t rows_at_most = std::max(threads / warp, 1U);
  const std::uint32_t y = std::max(needed(1), covering(1, rows_at_most / needed(2)));
  const std::uint32_t z = std::max(needed(2), covering(2, rows_at_most / y));
  return {covering(0, threads / y / z), y, z};
}

}  // namespace

Shape fit_shape(const Shape& shape, const LaunchLimits& limits, std::string_view kernel) {
  const auto refuse = [&](const std::string& reason) {
    fail(ErrorCode::invalid_argument, "cannot launch '{}': {}", kernel, reason);
  };
  if (shape.dimensions < 1 || shape.dimensions > 3) refuse("a shape has 1 to 3 dimensions");
  if (shape.shared_bytes && limits.exact_items)
    refuse("dynamic shared memory is CUDA's; give an OpenCL kernel a `local` argument");
  if (shape.shared_bytes > limits.shared_bytes)
    refuse(fmt::format("{} bytes of shared memory are over its limit of {}", shape.shared_bytes,
                       limits.shared_bytes));

  Shape fitted = shape;
  if (fitted.block == unchosen) fitted.block = limits.required_block;
  if (fitted.block == unchosen && limits.preferred_threads) fitted.block = choose_block(shape, limits);
  const bool is_chosen = fitted.block != unchosen;
  if (limits.required_block != unchosen && fitted.block != limits.required_block)
    refuse(fmt::format("it requires blocks of {}", fmt::join(limits.required_block, "x")));

  std::uint64_t threads = 1;
  std::uint64_t items = 1;
  for (int axis = 0; axis < 3; ++axis) {
    const char name = "xyz"[axis];
    if (__builtin_mul_overflow(items, fitted.items[axis], &items) || items > UINT64_MAX / 4)
      refuse(fmt::format("{} work-items are too many", fmt::join(fitted.items, "x")));
    if (fitted.items[axis] != 1 || fitted.block[axis] > 1)
      fitted.dimensions = std::max<std::uint32_t>(fitted.dimensions, axis + 1);
    if (!is_chosen) continue;
    if (fitted.block[axis] == 0 || fitted.block[axis] > limits.block[axis])
      refuse(fmt::format("a block has 1 to {} threads along {}", limits.block[axis], name));
    if (limits.exact_items && fitted.items[axis] % fitted.block[axis])
      refuse(fmt::format("blocks of {} do not divide the {} work-items along {}, as OpenCL requires",
                         fitted.block[axis], fitted.items[axis], name));
    if (block_count(fitted, axis) > limits.grid[axis])
      refuse(fmt::format("{} blocks along {} are over the device's limit of {}", block_count(fitted, axis),
                         name, limits.grid[axis]));
    threads *= fitted.block[axis];
  }
  if (threads > limits.block_threads)
    refuse(fmt::format("a block of {} threads is over its limit of {}", threads, limits.block_threads));
  return fitted;
}

}  // namespace lull
