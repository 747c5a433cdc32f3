#include "daemon/schedule/lookout.hpp"

#include <gtest/gtest.h>

namespace lull::test {
namespace {

class Lookouts : public testing::Test {
 protected:
  struct Outcome {
    bool left_to_device;
    int looks;
    Duration late;
  };

  Outcome burst(Duration takes, bool has_output = false, int batches = 1) {
    lookout.begin(now);
    Outcome outcome{};
    for (int batch = 0; batch < batches; ++batch) {
      lookout.add({1, 2, 3}, has_output);
      outcome.left_to_device = lookout.leaves_end_to_device();
      lookout.end_batch(now);
    }
    const TimePoint end = now + takes;
    for (; now < end; ++outcome.looks) now = std::max(lookout.next_look(now).value_or(now + 15us), now + 1us);
    lookout.end(now);
    outcome.late = now - end;
    return outcome;
  }

  daemon::Lookout lookout;
  TimePoint now = TimePoint(1s);
};

TEST_F(Lookouts, ASteadyBurstIsSoonFoundWithFewLooks) {
  EXPECT_GT(burst(5ms).looks, 100);
  for (int round = 0; round < 20; ++round) burst(5ms);
  const Outcome outcome = burst(5ms);
  EXPECT_LT(outcome.looks, 12);
  EXPECT_LT(outcome.late, 20us);
}

TEST_F(Lookouts, TheDeviceWritesOnlyTheEndOfASingleBatchWithoutOutput) {
  EXPECT_TRUE(burst(1ms).left_to_device);
  EXPECT_FALSE(burst(1ms, true).left_to_device);
  EXPECT_FALSE(burst(1ms).left_to_device);
  EXPECT_TRUE(burst(1ms).left_to_device);
  EXPECT_FALSE(burst(1ms, false, 2).left_to_device);
}

TEST_F(Lookouts, ItLingersOnlyWhileWorkAndPausesAreBrief) {
  const auto lingers = [&] { return lookout.lingers_until(now) > now; };
  burst(10us);
  burst(10us);
  EXPECT_TRUE(lingers());
  now += 1ms;
  burst(10us);
  EXPECT_FALSE(lingers());
  burst(1ms);
  EXPECT_FALSE(lingers());
}

}  // namespace
}  // namespace lull::test
