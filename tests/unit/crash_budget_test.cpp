#include "daemon/schedule/crash_budget.hpp"

#include <gtest/gtest.h>

#include <vector>

namespace lull::daemon {
namespace {

constexpr TimePoint dawn = TimePoint() + 1h;

TEST(CrashBudget, PausesGrowToHalfAMinuteAndClientsWaitOnlyThroughTheShortOnes) {
  CrashBudget budget;
  std::vector<Duration> pauses;
  for (TimePoint now = dawn; pauses.size() < 9; now = budget.next_start()) {
    budget.note_crash(now, now);
    pauses.push_back(budget.next_start() - now);
    EXPECT_EQ(budget.is_spent(), pauses.back() >= 1s);
  }
  EXPECT_EQ(pauses, (std::vector<Duration>{100ms, 400ms, 1s, 2s, 4s, 8s, 16s, 30s, 30s}));
}

TEST(CrashBudget, WorkersThatWereStartedTogetherCountOnce) {
  CrashBudget budget;
  for (int worker = 1; worker <= 16; ++worker) budget.note_crash(dawn, dawn + worker * 1ms);
  EXPECT_EQ(budget.next_start(), dawn + 101ms);
}

TEST(CrashBudget, RareCrashesNeverSpendIt) {
  CrashBudget budget;
  for (TimePoint now = dawn; now < dawn + 1h; now += 2min) budget.note_crash(now, now);
  EXPECT_FALSE(budget.is_spent());
}

}  // namespace
}  // namespace lull::daemon
