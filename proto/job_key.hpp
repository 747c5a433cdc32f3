#pragma once

#include <bit>
#include <cstdint>

namespace lull {

constexpr std::uint32_t mix(std::uint32_t hash, std::uint64_t value) {
  return (hash + 1) * 0x85ebca6b + std::uint32_t(value * 0x9e3779b97f4a7c15 >> 32);
}

// Jobs with equal keys are likely to take equally long. Each field is a hash that also covers those before
// it.
struct JobKey {
  std::uint32_t kernel = 0;
  std::uint32_t shape = 0;
  std::uint32_t arguments = 0;

  // Transfers of about one size count as one kernel.
  static constexpr JobKey of_transfer(std::uint8_t kind, std::uint64_t bytes) {
    const std::uint32_t kernel = mix(~std::uint32_t(kind), std::bit_width(bytes));
    return {kernel, mix(kernel, bytes), mix(kernel, bytes)};
  }

  // The key of this work followed by `next`.
  constexpr JobKey then(JobKey next) const {
    return {mix(kernel, next.kernel), mix(shape, next.shape), mix(arguments, next.arguments)};
  }
};

}  // namespace lull
