#include "daemon/schedule/rules.hpp"

#include <gtest/gtest.h>

#include "proto/terms.hpp"

namespace lull::daemon {
namespace {

std::string ruled(const Rules& rules, const Terms& own) {
  return to_text(rule_on(rules, {"pid:7", "group:g", "device:cuda:0"}, own).terms);
}

TEST(Rules, ReplaceAClientsOwnOptionsUnlessTheyAreADevices) {
  const Terms own{Priority::low, 0.1, 60};
  const Terms looser{Priority::high, 0.8, 90};
  EXPECT_EQ(ruled({{"group:g", looser}}, own), to_text(looser));
  EXPECT_EQ(ruled({{"device:cuda:0", looser}}, own), to_text(own));
  EXPECT_EQ(ruled({{"group:other", looser}}, own), to_text(own));
}

TEST(Rules, AllLimitAndPauseButOnlyTheNarrowestGivesThePriority) {
  const Rules rules{{"pid:7", {Priority::high, 0.5, 0}}, {"group:g", {Priority::low, 0.3, 70, {}, true}}};
  EXPECT_EQ(ruled(rules, {}), "priority=high limit=30% max-temp=70 paused");
  EXPECT_EQ(rule_on(rules, {"pid:7", "group:g"}, {.limit = 0.1}).limits.size(), 2U);
}

TEST(Rules, AHotCardMustCoolALittleBeforeWorkGoesOn) {
  EXPECT_FALSE(is_too_hot(74, 75, false));
  EXPECT_TRUE(is_too_hot(75, 75, false));
  EXPECT_TRUE(is_too_hot(74, 75, true));
  EXPECT_FALSE(is_too_hot(73, 75, true));
}

}  // namespace
}  // namespace lull::daemon
