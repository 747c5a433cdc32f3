#include <gtest/gtest.h>

#include <random>

#include "tests/fuzz/target.hpp"

namespace lull::fuzz {
namespace {

TEST(Decoders, TakeTheirSeedsAndAnswerDamagedOnesWithAnError) {
  for (const auto& [name, target] : all_targets()) {
    std::mt19937 random(1);
    for (const std::string& seed : target->seeds()) {
      ASSERT_TRUE(target->run(seed)) << name << " refuses " << testing::PrintToString(seed);
      for (int round = 0; round < 40; ++round) {
        std::string damaged = seed;
        const std::size_t at = random() % seed.size();
        round % 4 ? void(damaged[at] = char(random())) : damaged.resize(at);
        EXPECT_NO_THROW(target->run(damaged)) << name << ": " << testing::PrintToString(damaged);
      }
    }
  }
}

TEST(Decoders, SurviveWhatOnceBrokeThem) {
  for (const auto& [name, target] : all_targets())
    for (const std::string& finding : target->findings())
      EXPECT_NO_THROW(target->run(finding)) << name << ": " << testing::PrintToString(finding);
}

}  // namespace
}  // namespace lull::fuzz
