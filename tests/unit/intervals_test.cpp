#include "client/src/intervals.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>

#include "tests/unit/dice.hpp"

namespace lull::test {
namespace {

TEST(Intervals, AgreeWithAValueForEachNumber) {
  Dice dice;
  detail::Intervals<int> intervals;
  std::array<int, 40> values{};  // 0 for none
  for (int step = 0; step < 5000; ++step) {
    std::size_t begin = dice.between(0, values.size());
    std::size_t end = dice.between(begin, std::min(begin + 12, values.size()));
    const int value = int(dice.between(0, 3));
    value ? intervals.assign(begin, end, value) : intervals.erase(begin, end);
    std::fill(values.begin() + begin, values.begin() + end, value);

    begin = dice.between(0, values.size());
    end = dice.between(begin, values.size());
    const auto suits = [least = int(dice.between(1, 3))](int each) { return each >= least; };
    const auto* expected = std::find_if(values.begin() + begin, values.begin() + end, suits);
    const int* found = intervals.find(begin, end, suits);
    ASSERT_EQ(found ? *found : 0, expected == values.begin() + end ? 0 : *expected) << step;
  }
}

TEST(Intervals, ARunOfOneValueTakesOneEntry) {
  detail::Intervals<int> intervals;
  for (std::uint64_t number = 5; number < 100; ++number) intervals.assign(number, number + 1, 7);
  EXPECT_EQ(intervals.by_end().size(), 1U);
}

}  // namespace
}  // namespace lull::test
