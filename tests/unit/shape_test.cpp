#include "proto/launch_limits.hpp"
#include "tests/support/errors.hpp"
#include "tests/unit/dice.hpp"

namespace lull::test {
namespace {

using Block = std::array<std::uint32_t, 3>;

constexpr LaunchLimits cuda{.block_threads = 1024,
                            .block = {1024, 1024, 64},
                            .grid = {INT32_MAX, 65535, 65535},
                            .preferred_threads = 256,
                            .shared_bytes = 48 << 10};
constexpr LaunchLimits opencl{.exact_items = true,
                              .block_threads = 256,
                              .block = {256, 256, 256},
                              .grid = {UINT32_MAX, UINT32_MAX, UINT32_MAX},
                              .shared_bytes = 32 << 10};

Block block_for(const Shape& shape, const LaunchLimits& limits) {
  return fit_shape(shape, limits, "k").block;
}

void expect_refused(const Shape& shape, const LaunchLimits& limits, const char* reason) {
  EXPECT_THAT([&] { fit_shape(shape, limits, "k"); }, fails_with(ErrorCode::invalid_argument, "'k'", reason));
}

bool device_can_run(const Shape& shape, const LaunchLimits& limits) {
  double threads = 1;
  for (std::uint32_t axis = 0; axis < 3; ++axis) {
    const std::uint64_t block = shape.block[axis];
    if (block == 0 || block > limits.block[axis] || shape.items[axis] > block * limits.grid[axis])
      return false;
    if (limits.exact_items && shape.items[axis] % block) return false;
    if (axis >= shape.dimensions && (shape.items[axis] != 1 || block != 1)) return false;
    threads *= double(block);
  }
  return threads <= limits.block_threads;
}

TEST(FitShape, AChosenBlockHasWholeWarpsAlongXAndNoIdleOnes) {
  EXPECT_EQ(block_for(over(1'000'000), cuda), (Block{256, 1, 1}));
  EXPECT_EQ(block_for(over(1920, 1080), cuda), (Block{32, 8, 1}));
  EXPECT_EQ(block_for(over(100, 2, 100), cuda), (Block{32, 2, 4}));
  EXPECT_EQ(block_for(over(33), cuda), (Block{64, 1, 1}));
}

TEST(FitShape, AChosenBlockSuitsTheDevice) {
  Dice dice;
  for (int round = 0; round < 5000; ++round) {
    LaunchLimits limits = cuda;
    limits.block_threads = dice.between(1, 1024);
    limits.preferred_threads = dice.between(1, limits.block_threads);
    if (dice.one_in(2))
      for (std::uint32_t& most : limits.block) most = dice.between(1, 100);
    const Shape shape = over({dice.of_any_size(30), dice.of_any_size(15), dice.of_any_size(15)});
    const Shape fitted = fit_shape(shape, limits, "k");
    ASSERT_EQ(fitted.items, shape.items);
    ASSERT_TRUE(device_can_run(fitted, limits)) << round;
  }
}

TEST(FitShape, ATallShapeGetsBlocksTallEnoughForTheGrid) {
  for (const Shape& shape : {over(4, 1'000'000), over(1000, 65535 * 256), over(2, 3, 4'000'000)})
    EXPECT_TRUE(device_can_run(fit_shape(shape, cuda, "k"), cuda)) << shape.items[1];
  expect_refused(over(1, 1UL << 30), cuda, "blocks along y");
}

TEST(FitShape, AGivenBlockIsKeptExactlyIfTheDeviceCanRunIt) {
  Dice dice;
  int accepted = 0;
  for (int round = 0; round < 5000; ++round) {
    const LaunchLimits& limits = round % 2 ? cuda : opencl;
    Shape shape = grid({dice.of_any_size(33), dice.of_any_size(8), dice.of_any_size(8)},
                       {1 + dice.of_any_size(11), 1 + dice.of_any_size(4), 1 + dice.of_any_size(7)});
    shape.items[round % 3] += dice.one_in(4);
    if (device_can_run(shape, limits)) {
      ASSERT_EQ(fit_shape(shape, limits, "k"), shape);
      ++accepted;
    } else {
      ASSERT_THROW(fit_shape(shape, limits, "k"), Error) << round;
    }
  }
  EXPECT_GT(accepted, 1000);
  EXPECT_LT(accepted, 4000);
}

TEST(FitShape, AnOpenclDriverChoosesForItself) { EXPECT_EQ(block_for(over(1009), opencl), Block{}); }

TEST(FitShape, ARequiredBlockIsUsedAndNoOtherAllowed) {
  LaunchLimits limits = opencl;
  limits.required_block = {8, 4, 1};
  EXPECT_EQ(block_for(over(16, 16), limits), limits.required_block);
  expect_refused(grid({1, 1}, {4, 8}), limits, "requires blocks of 8x4x1");
  expect_refused(over(12, 16), limits, "blocks of 8 do not divide the 12 work-items along x");
}

TEST(FitShape, NoAxisInUseIsLeftOutOfTheDimensions) {
  EXPECT_EQ(fit_shape({.items = {4, 1, 2}, .dimensions = 1}, opencl, "k").dimensions, 3U);
  EXPECT_EQ(fit_shape(over(4, 1), opencl, "k").dimensions, 2U);
}

TEST(FitShape, ARefusalNamesTheLimit) {
  expect_refused(grid(1, {64, 32}), cuda, "2048 threads is over its limit of 1024");
  expect_refused(grid(1, {1, 1, 65}), cuda, "1 to 64 threads along z");
  expect_refused(over(8).in_blocks_of(0), cuda, "1 to 1024 threads along x");
  expect_refused(grid({1, 65536}, 1), cuda, "limit of 65535");
  expect_refused(over(1).with_shared((48 << 10) + 1), cuda, "limit of 49152");
  expect_refused(over(1).with_shared(4), opencl, "`local` argument");
  expect_refused({.dimensions = 4}, cuda, "1 to 3 dimensions");
}

TEST(FitShape, SizesThatOverflowDoNotWrapAround) {
  expect_refused(over(1UL << 32, 1UL << 32), opencl, "too many");
  expect_refused(grid(1UL << 63, 2), cuda, "too many");
  expect_refused(grid(1, (1UL << 32) + 1), cuda, "threads along x");
}

}  // namespace
}  // namespace lull::test
