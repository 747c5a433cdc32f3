#pragma once

#include <array>
#include <cstdint>

namespace lull {

// Up to three sizes, x first.
struct Extent {
  constexpr Extent(std::uint64_t x) : sizes{x, 1, 1}, dimensions(1) {}
  constexpr Extent(std::uint64_t x, std::uint64_t y) : sizes{x, y, 1}, dimensions(2) {}
  constexpr Extent(std::uint64_t x, std::uint64_t y, std::uint64_t z) : sizes{x, y, z}, dimensions(3) {}

  std::array<std::uint64_t, 3> sizes;
  std::uint32_t dimensions;
};

// How many work-items a job runs, and in what blocks. Make one with `over` or `grid`.
struct Shape {
  std::array<std::uint64_t, 3> items{1, 1, 1};
  std::array<std::uint32_t, 3> block{0, 0, 0};  // all zero lets lull choose
  std::uint32_t dimensions = 1;
  std::uint64_t shared_bytes = 0;  // CUDA's dynamic shared memory

  constexpr Shape in_blocks_of(Extent threads) const {
    Shape shape = *this;
    // A size that is zero or too large to store becomes one that every device refuses.
    for (int axis = 0; axis < 3; ++axis)
      shape.block[axis] = threads.sizes[axis] - 1 < UINT32_MAX ? threads.sizes[axis] : UINT32_MAX;
    if (threads.dimensions > dimensions) shape.dimensions = threads.dimensions;
    return shape;
  }

  constexpr Shape with_shared(std::uint64_t bytes) const {
    Shape shape = *this;
    shape.shared_bytes = bytes;
    return shape;
  }

  // Spelled out, since comparing arrays is a call into the C library.
  constexpr bool operator==(const Shape& other) const {
    std::uint64_t difference = (dimensions ^ other.dimensions) | (shared_bytes ^ other.shared_bytes);
    for (int axis = 0; axis < 3; ++axis)
      difference |= (items[axis] ^ other.items[axis]) | (block[axis] ^ other.block[axis]);
    return difference == 0;
  }
};

// Counts work-items: exactly in OpenCL, rounded up to whole blocks in CUDA. Zero items is a job that does
// nothing.
constexpr Shape over(Extent items) { return {.items = items.sizes, .dimensions = items.dimensions}; }
constexpr Shape over(std::uint64_t x, std::uint64_t y) { return over({x, y}); }
constexpr Shape over(std::uint64_t x, std::uint64_t y, std::uint64_t z) { return over({x, y, z}); }

// Counts blocks, as CUDA's <<<blocks, threads>>> does.
constexpr Shape grid(Extent blocks, Extent threads) {
  Shape shape = over(blocks).in_blocks_of(threads);
  for (int axis = 0; axis < 3; ++axis)
    if (__builtin_mul_overflow(blocks.sizes[axis], shape.block[axis], &shape.items[axis]))
      shape.items[axis] = UINT64_MAX;
  return shape;
}

}  // namespace lull
