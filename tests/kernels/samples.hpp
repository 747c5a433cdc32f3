#pragma once

#include <gmock/gmock.h>

#include <random>
#include <vector>

#include "tests/support/on_device.hpp"

namespace lull::test {

// The same values on every run.
inline std::vector<float> random_floats(std::size_t count, unsigned seed) {
  std::mt19937 engine(seed);
  std::uniform_real_distribution<float> between(-1, 1);
  std::vector<float> values(count);
  for (float& value : values) value = between(engine);
  return values;
}

// At least `items` work-items: in the blocks that lull or the driver picks, and in blocks of awkward sizes.
inline std::vector<Shape> shapes_covering(std::uint64_t items) {
  return {over(items), grid(items, 1), grid((items + 47) / 48, 48), grid((items + 255) / 256, 256)};
}

inline testing::Message describe(const Shape& shape) {
  return testing::Message() << testing::PrintToString(shape.items) << " work-items in blocks of "
                            << testing::PrintToString(shape.block);
}

inline auto is_near(const std::vector<double>& expected, double tolerance) {
  return testing::Pointwise(testing::DoubleNear(tolerance), expected);
}

}  // namespace lull::test
