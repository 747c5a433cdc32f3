#include "proto/dividing_block.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

namespace lull {
namespace {

std::uint32_t largest_divisor(std::uint64_t number, std::uint32_t most, std::uint32_t step) {
  for (const std::uint32_t stride : {step, 1U})
    for (auto size = std::uint32_t(std::min<std::uint64_t>(number, most) / stride * stride); size;
         size -= stride)
      if (number % size == 0) return size;
  return 1;
}

}  // namespace

std::array<std::uint32_t, 3> dividing_block(const Shape& shape, const LaunchLimits& limits,
                                            std::uint32_t threads, std::uint32_t width, std::uint32_t step) {
  const std::uint32_t most = std::min(threads, limits.block_threads);
  const std::uint32_t x = largest_divisor(shape.items[0], std::min({most, width, limits.block[0]}), step);
  const std::uint32_t y = largest_divisor(shape.items[1], std::min(most / x, limits.block[1]), 1);
  return {x, y, largest_divisor(shape.items[2], std::min(most / x / y, limits.block[2]), 1)};
}

std::string warning_of_tiny_blocks(const Shape& shape, const LaunchLimits& limits) {
  constexpr std::uint32_t tiny = 16;
  constexpr double worth_a_warning = 1000;
  const double items = double(shape.items[0]) * double(shape.items[1]) * double(shape.items[2]);
  if (!limits.exact_items || shape.block[0] || limits.required_block[0] || limits.block_threads < tiny ||
      items < worth_a_warning)
    return {};
  const auto block = dividing_block(shape, limits, UINT32_MAX, UINT32_MAX, 1);
  const std::uint32_t threads = block[0] * block[1] * block[2];
  if (threads >= tiny) return {};
  return fmt::format(
      "{} work-items fit only in work-groups of {}, which is slow; round the count up to a multiple of 64, "
      "and "
      "have the kernel skip the rest",
      fmt::join(std::span(shape.items).first(std::clamp(shape.dimensions, 1U, 3U)), "x"), threads);
}

}  // namespace lull
