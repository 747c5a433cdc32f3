#include "daemon/schedule/block_sizes.hpp"

#include <algorithm>
#include <span>

#include "proto/dividing_block.hpp"

namespace lull::daemon {
namespace {

// The likeliest first. PoCL compiles a kernel again for each, so a CPU gets few.
constexpr std::array<std::uint32_t, 3> cpu_threads{1024, 256, 64};
constexpr std::array<std::uint32_t, 5> gpu_threads{256, 128, 512, 1024, 64};

std::span<const std::uint32_t> threads_for(const BlockTaste& taste) {
  if (taste.is_cpu) return cpu_threads;
  return gpu_threads;
}

std::uint32_t threads_in(const BlockSize& block) { return block[0] * block[1] * block[2]; }

bool is_worth_a_try(const Shape& shape, const LaunchLimits& limits, const BlockTaste& taste) {
  for (int axis = 0; axis < 3; ++axis)
    if (block_count(shape, axis) > limits.grid[axis]) return false;
  return threads_in(shape.block) >= taste.step &&
         (!taste.is_cpu || block_count(shape) >= taste.compute_units);
}

}  // namespace

std::uint32_t suggested_threads(const LaunchLimits& limits, const BlockTaste& taste) {
  if (limits.required_block[0]) return threads_in(limits.required_block);
  const std::uint32_t threads = std::min(threads_for(taste).front(), limits.block_threads);
  return threads < taste.step ? threads : threads / taste.step * taste.step;
}

std::vector<BlockSize> blocks_to_try(const Shape& fitted, const LaunchLimits& limits,
                                     const BlockTaste& taste) {
  std::vector<BlockSize> blocks{fitted.block};
  // Beyond it, a kernel's 32-bit product of block and index wraps in a way that depends on the block.
  if (std::ranges::max(fitted.items) > INT32_MAX) return blocks;
  const auto consider = [&](std::uint32_t threads, std::uint32_t width) {
    Shape shape = fitted;
    shape.block = dividing_block(fitted, limits, threads, width, taste.step);
    if (is_worth_a_try(shape, limits, taste) && !std::ranges::count(blocks, shape.block))
      blocks.push_back(shape.block);
  };
  for (const std::uint32_t threads : threads_for(taste)) {
    consider(threads, threads);
    // Tiles as well as rows.
    if (!taste.is_cpu && fitted.items[1] > 1) consider(threads, taste.step);
  }
  return blocks;
}

}  // namespace lull::daemon
