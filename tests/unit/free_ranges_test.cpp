#include "client/src/free_ranges.hpp"

#include <gtest/gtest.h>

#include "tests/unit/dice.hpp"

namespace lull::test {
namespace {

using detail::FreeRanges;

TEST(FreeRanges, NeighboursJoinAndOthersDoNot) {
  FreeRanges ranges;
  EXPECT_EQ(ranges.add(0, 10), 10U);
  EXPECT_EQ(ranges.add(20, 10), 10U);
  EXPECT_EQ(ranges.add(31, 10), 10U);
  EXPECT_EQ(ranges.take(11), std::nullopt);
  EXPECT_EQ(ranges.add(10, 10), 30U);
  EXPECT_EQ(ranges.take(30), 0U);
}

TEST(FreeRanges, ALargeRangeIsSparedOnRequest) {
  FreeRanges ranges;
  ranges.add(50, 100);
  EXPECT_EQ(ranges.take(1, 99), std::nullopt);
  EXPECT_EQ(ranges.take(1, 100), 50U);
}

TEST(FreeRanges, ARemovedRangeIsNeitherTakenNorJoined) {
  FreeRanges ranges;
  ranges.add(0, 10);
  ranges.add(10, 10);
  EXPECT_EQ(ranges.remove(0), 20U);
  EXPECT_EQ(ranges.take(1), std::nullopt);
  EXPECT_EQ(ranges.add(20, 5), 5U);
}

// The start of the first of the shortest runs of dots that hold `size`.
std::optional<std::uint64_t> best_fit(const std::string& map, std::size_t size) {
  std::optional<std::uint64_t> best;
  std::size_t best_size = SIZE_MAX;
  for (std::size_t start = map.find('.'), end = 0; start != map.npos; start = map.find('.', end)) {
    end = std::min(map.find('#', start), map.size());
    if (end - start < size || end - start >= best_size) continue;
    best = start;
    best_size = end - start;
  }
  return best;
}

TEST(FreeRanges, EveryTakeIsTheBestFitAndNothingIsLost) {
  std::string map(1000, '.');
  FreeRanges ranges;
  ranges.add(0, map.size());
  std::vector<std::pair<std::uint64_t, std::uint64_t>> taken;
  Dice dice;
  for (int round = 0; round < 10'000; ++round) {
    if (taken.empty() || !dice.one_in(3)) {
      const std::uint64_t size = 1 + dice.of_any_size(7);
      const auto start = ranges.take(size);
      ASSERT_EQ(start, best_fit(map, size)) << round;
      if (!start) continue;
      map.replace(*start, size, size, '#');
      taken.emplace_back(*start, size);
    } else {
      std::swap(taken[dice.bits() % taken.size()], taken.back());
      const auto [start, size] = taken.back();
      taken.pop_back();
      ranges.add(start, size);
      map.replace(start, size, size, '.');
    }
  }
  for (const auto& [start, size] : taken) ranges.add(start, size);
  EXPECT_EQ(ranges.take(map.size()), 0U);
  EXPECT_EQ(ranges.take(1), std::nullopt);
}

}  // namespace
}  // namespace lull::test
