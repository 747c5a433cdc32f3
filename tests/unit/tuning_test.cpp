#include <gmock/gmock.h>

#include <deque>
#include <random>

#include "daemon/schedule/block_search.hpp"
#include "daemon/schedule/block_sizes.hpp"
#include "daemon/schedule/parts.hpp"
#include "proto/dividing_block.hpp"

namespace lull::daemon {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// A device on which a job takes what `cost` says, and whose timings come `lag` jobs late.
struct Simulation {
  template <class Cost>
  void run(int jobs, Cost cost) {
    for (int job = 0; job < jobs; ++job) {
      const BlockSearch::Turn turn = search.next(1ms);
      const Duration took = cost(turn.size, job);
      elapsed += took;
      trials += turn.is_trial;
      for (in_flight.emplace_back(turn, took); in_flight.size() > lag; in_flight.pop_front())
        if (const auto& [ended, time] = in_flight.front(); ended.is_trial) search.learn(ended.size, time);
    }
  }

  BlockSearch search;
  std::size_t lag = 0;
  Duration elapsed{};
  int trials = 0;
  std::deque<std::pair<BlockSearch::Turn, Duration>> in_flight;
};

TEST(BlockSearch, EndsWithinFivePercentOfTheBestDespiteNoiseDriftAndLateTimings) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    std::vector<double> costs(6);
    for (double& cost : costs) cost = std::uniform_real_distribution(1.0, 1.6)(random);
    Simulation device{{costs.size(), 2ms}, random() % 40};
    device.run(400, [&](std::size_t size, int job) {
      const double noise = random() % 50 ? std::uniform_real_distribution(0.99, 1.01)(random) : 5;
      return std::chrono::duration_cast<Duration>(1ms * costs[size] * noise * (1 + job / 1000.0));
    });
    ASSERT_TRUE(device.search.is_settled());
    ASSERT_LE(costs[device.search.best()], 1.05 * std::ranges::min(costs)) << seed;
  }
}

TEST(BlockSearch, TimesNothingBeforeItsPatienceEndsNorOnceItHasSettled) {
  Simulation device{{2, 200ms}};
  const auto cost = [](std::size_t, int) { return 1ms; };
  device.run(200, cost);
  EXPECT_EQ(device.trials, 0);
  device.run(1000, cost);
  EXPECT_EQ(device.trials, 14);
  EXPECT_EQ(device.search.best(), 0U);
}

TEST(BlockSearch, DropsAFarSlowerSizeAfterTwoJobs) {
  Simulation device{{2, 0ms}};
  device.run(100, [](std::size_t size, int) { return size ? 11ms : 1ms; });
  EXPECT_EQ(device.elapsed, 120ms);
}

TEST(BlockSearch, DoesNotHoldACompileAgainstASize) {
  Simulation device{{2, 0ms}};
  bool is_compiled = false;
  device.run(100, [&](std::size_t size, int) {
    return !size ? 2ms : std::exchange(is_compiled, true) ? 1ms : 100ms;
  });
  EXPECT_EQ(device.search.best(), 1U);
}

const LaunchLimits limits{
    .exact_items = true, .block_threads = 1024, .block = {1024, 1024, 64}, .grid = {INT32_MAX, 65535, 65535}};

TEST(BlockSizes, AllFitTheDeviceAndDivideTheItems) {
  std::mt19937 random(1);
  std::size_t others = 0;
  for (int round = 0; round < 300; ++round) {
    const auto size = [&] { return std::uint64_t(1 + random() % 300) << random() % 10; };
    const Shape shape = round % 3 ? over(size(), size()) : over(size(), size(), 1 + random() % 8);
    const auto blocks = blocks_to_try(shape, limits, {.is_cpu = round % 2 == 0, .compute_units = 4});
    ASSERT_EQ(blocks.front(), shape.block);
    for (std::size_t index = 1; index < blocks.size(); ++index, ++others) {
      Shape tried = shape;
      tried.block = blocks[index];
      ASSERT_NO_THROW(fit_shape(tried, limits, "k")) << round;
    }
  }
  EXPECT_GT(others, 500U);
}

TEST(BlockSizes, AreWholeWarpsOnAGpuAndLeaveNoCoreIdleOnACpu) {
  using B = BlockSize;
  EXPECT_THAT(blocks_to_try(over(1'000'000), limits, {}),
              ElementsAre(B{}, B{160, 1, 1}, B{64, 1, 1}, B{320, 1, 1}, B{800, 1, 1}));
  EXPECT_THAT(blocks_to_try(over(2048), limits, {true, 8, 8}), ElementsAre(B{}, B{256, 1, 1}, B{64, 1, 1}));
}

TEST(BlockSizes, OnlyAnAwkwardCountWithoutABlockGetsAWarning) {
  EXPECT_THAT(warning_of_tiny_blocks(over(2 * 10007), limits),
              HasSubstr("20014 work-items fit only in work-groups of 2"));
  for (const Shape& fine : {over(10000), over(13), over(0), over(10007, 64), over(10007).in_blocks_of(1)})
    EXPECT_EQ(warning_of_tiny_blocks(fine, limits), "");
}

TEST(Parts, AShareTakesTheShortestRunThatFitsOrLearnsOfTheLongest) {
  const std::vector<Parts> taken{{9, 1}, {5, 2}};
  EXPECT_EQ(free_run({}, 16, 3), (Parts{0, 16}));
  EXPECT_EQ(free_run(taken, 16, 2), (Parts{7, 2}));
  EXPECT_EQ(free_run(taken, 16, 3), (Parts{0, 5}));
  EXPECT_EQ(free_run(taken, 16, 7), (Parts{10, 6}));
  EXPECT_EQ(free_run({{0, 2}}, 2, 1).count, 0U);
}

}  // namespace
}  // namespace lull::daemon
