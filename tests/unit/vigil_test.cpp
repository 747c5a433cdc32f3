// A waiter as the client library has it, on a simulated clock.
#include "proto/vigil.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>

#include "tests/unit/dice.hpp"

namespace lull::test {
namespace {

// In microseconds and counts for each job.
struct Costs {
  double mean_lateness = 0;
  double worst_lateness = 0;
  double naps = 0;
  double watching = 0;
  double interrupts = 0;
};

double microseconds(Duration time) { return double(time.count()) / 1000; }

// Roughly as on an H100: both a timer and an interrupt come later after a longer sleep.
Duration oversleep(Duration slept) { return std::min<Duration>(3us + slept / 100, 25us); }
Duration interrupt_delay(Duration slept) { return std::min<Duration>(50us + slept / 10, 370us); }

class Waiting : public testing::Test {
 protected:
  Costs wait_for(int jobs, const std::function<Duration()>& next_job) {
    Costs costs;
    for (int job = 0; job < jobs; ++job) wait_for_one(next_job(), costs);
    for (double* total : {&costs.mean_lateness, &costs.naps, &costs.watching, &costs.interrupts})
      *total /= jobs;
    return costs;
  }

  Costs wait_for(int jobs, Duration least, Duration jitter = 2us) {
    return wait_for(jobs, [&] { return least + Duration(dice.between(0, jitter.count())); });
  }

  void forget() { predictor = {}; }

  static constexpr JobKey key{1, 1, 1};
  Predictor predictor;
  Dice dice;

 private:
  void wait_for_one(Duration job, Costs& costs) {
    constexpr Duration one_look = 200ns;
    const TimePoint end = now_ + job;
    Vigil vigil(predictor, key, now_);
    bool by_interrupt = false;
    for (now_ += one_look; now_ < end;) {
      const std::optional<TimePoint> look = vigil.next_look(now_);
      if (!look) {
        by_interrupt = true;
        now_ = end + interrupt_delay(end - now_);
      } else if (*look == now_) {
        costs.watching += microseconds(one_look);
        now_ += one_look;
      } else {
        ASSERT_GT(*look, now_);
        ++costs.naps;
        now_ = *look + oversleep(*look - now_);
      }
    }
    vigil.ended(predictor, now_, by_interrupt);
    costs.interrupts += by_interrupt;
    costs.mean_lateness += microseconds(now_ - end);
    costs.worst_lateness = std::max(costs.worst_lateness, microseconds(now_ - end));
  }

  TimePoint now_;
};

constexpr std::array<Duration, 3> lengths{100us, 1ms, 10ms};

void expect_settled(const Costs& costs) {
  EXPECT_LT(costs.mean_lateness, 3);
  EXPECT_LT(costs.worst_lateness, 10);
  EXPECT_LT(costs.naps, 2.5);
  EXPECT_LT(costs.watching, 10);
  EXPECT_EQ(costs.interrupts, 0);
}

TEST_F(Waiting, UnknownAndVeryLongJobsAreLeftToTheInterrupt) {
  for (const auto& [jobs, length] : {std::pair(3, 1ms), std::pair(100, 100ms)}) {
    forget();
    const Costs costs = wait_for(jobs, length);
    EXPECT_EQ(costs.interrupts, 1);
    EXPECT_EQ(costs.naps + costs.watching, 0);
  }
}

TEST_F(Waiting, SteadyJobsAreSeenAtOnceAfterANapOrTwo) {
  for (const Duration job : {5us, 20us, 100us, 300us, 1000us, 10'000us}) {
    SCOPED_TRACE(microseconds(job));
    forget();
    wait_for(100, job);
    expect_settled(wait_for(1000, job));
  }
}

TEST_F(Waiting, JitteringJobsAreSeenSoonerThanByInterruptInAFewNaps) {
  for (const Duration job : lengths) {
    for (const Duration jitter : {job / 20, job / 5}) {
      SCOPED_TRACE(microseconds(jitter));
      forget();
      wait_for(100, job, jitter);
      const Costs costs = wait_for(1000, job, jitter);
      EXPECT_LT(costs.mean_lateness, microseconds(interrupt_delay(job)) / 3);
      EXPECT_LT(costs.naps, 12);
      EXPECT_LT(costs.watching, 10);
    }
  }
}

TEST_F(Waiting, ASuddenChangeCostsLittleAndIsSoonLearned) {
  for (const Duration before : lengths) {
    for (const int percent : {10, 50, 90, 110, 200}) {
      SCOPED_TRACE(testing::Message() << percent << "% of " << microseconds(before));
      const Duration after = before * percent / 100;
      forget();
      wait_for(200, before);
      const Costs learning = wait_for(40, after);
      EXPECT_LE(learning.worst_lateness,
                microseconds(std::max(before - after + 10us, interrupt_delay(after + 2us))));
      EXPECT_LT(learning.mean_lateness, microseconds(interrupt_delay(std::max(before, after))));
      EXPECT_LT(learning.naps, 10);
      expect_settled(wait_for(200, after));
    }
  }
}

TEST_F(Waiting, MixedJobsUnderOneKeyFareNoWorseThanByInterrupt) {
  for (const Duration usual : lengths) {
    for (const int percent : {10, 50, 90}) {
      for (const int period : {2, 5, 40}) {
        SCOPED_TRACE(testing::Message()
                     << "one in " << period << " takes " << percent << "% of " << microseconds(usual));
        forget();
        int count = 0;
        const Costs costs = wait_for(2000, [&] { return ++count % period ? usual : usual * percent / 100; });
        EXPECT_LT(costs.mean_lateness, 1.05 * microseconds(interrupt_delay(usual)));
        EXPECT_LT(costs.naps, 12);
        EXPECT_LT(costs.watching, 10);
      }
    }
  }
}

TEST_F(Waiting, AJobThatOverrunsIsSoonLeftToTheInterrupt) {
  for (const Duration jitter : {2us, 100us, 1000us}) {
    forget();
    wait_for(100, 1ms, jitter);
    const Costs costs = wait_for(1, 10s);
    EXPECT_EQ(costs.interrupts, 1);
    EXPECT_LT(costs.naps, 70);
    EXPECT_LT(costs.watching, 20);
  }
}

TEST_F(Waiting, AJobThatWasOverBeforeAnyLookTeachesNothing) {
  for (int job = 0; job < 10; ++job)
    Vigil(predictor, key, TimePoint()).ended(predictor, TimePoint(1s), false);
  EXPECT_FALSE(predictor.forecast(key));
}

}  // namespace
}  // namespace lull::test
