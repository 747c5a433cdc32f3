#include "daemon/schedule/batching.hpp"

#include <gtest/gtest.h>

#include "client/src/waiting_habit.hpp"
#include "daemon/schedule/cost_model.hpp"
#include "daemon/schedule/tempo.hpp"

namespace lull::daemon {
namespace {

TEST(Window, AlwaysHoldsTheNextJobAndNeverFillsTheDriversQueue) {
  for (const Duration each : {Duration(1us), Duration(200us), Duration(10ms), Duration(10s)}) {
    const Load job{1, each, each};
    Load in_flight;
    while (has_room(in_flight)) in_flight += job;
    EXPECT_GE(in_flight.calls, 2);
    EXPECT_LE(in_flight.calls, window_calls);
    EXPECT_LE(in_flight.time, window_time + 2 * each);
    while (!is_due_for_refill(in_flight)) in_flight -= job;
    EXPECT_GE(in_flight.calls, 1) << "the device would run dry";
    EXPECT_TRUE(has_room(in_flight));
  }
}

TEST(Window, AShortJobIsNotReportedBehindALongOrUnknownOne) {
  const Load brief{1, 10us, 10us};
  EXPECT_FALSE(ends_batch(brief, brief, 1000));
  EXPECT_TRUE(ends_batch(brief, {1, 1s, 1s}, 1000));
  EXPECT_TRUE(ends_batch(brief, load_of(std::nullopt), 1000));
}

TEST(Window, AKernelsResultDoesNotWaitForTheNextUpload) {
  const Load brief{2, 5us, 5us};
  EXPECT_TRUE(ends_feeding_batch(brief, true, true));
  EXPECT_FALSE(ends_feeding_batch(brief, true, false));
  EXPECT_FALSE(ends_feeding_batch(brief, false, true));
}

TEST(Chains, NeverTakeMoreThanIsWaitingAndComeInFewLengths) {
  for (std::size_t waiting = 0; waiting < 2000; waiting += 7) {
    for (std::uint32_t calls = 0; calls < window_calls; calls += 5) {
      const std::size_t length = chain_length(waiting, {.calls = calls});
      EXPECT_LE(length, waiting);
      EXPECT_EQ(std::has_single_bit(length), waiting >= shortest_chain);
    }
  }
}

TEST(Chains, AreShortWhileTheDeviceIsIdle) {
  EXPECT_EQ(chain_length(1000, {}), shortest_chain);
  EXPECT_GT(chain_length(1000, {.calls = window_calls / 4}), 100);
}

TEST(FusedJobs, CostOneJobsTimeForEachWaveOfThem) {
  const Load job{1, 100us, 90us};
  EXPECT_EQ(fused_load(job, 33, room_beside(4, 132)).time, 100us);
  EXPECT_EQ(fused_load(job, 34, room_beside(4, 132)).time, 200us);
  EXPECT_EQ(fused_load(job, 34, room_beside(1000, 132)).time, 3400us);
}

TEST(CostModel, TimesWhatIsUnknownAndThenOnlyNowAndThen) {
  CostModel costs;
  constexpr JobKey key{1, 2, 3};
  int timed = 0;
  for (TimePoint now{1s}; now < TimePoint(1100ms); now += 100us) {
    if (!costs.estimate(key, now, false).wants_timing) continue;
    costs.learn(key, 70us);
    ++timed;
  }
  EXPECT_NEAR(timed, 12, 3);
  EXPECT_EQ(costs.load_for(key).time, 70us);
}

// How many jobs it takes, after one that took `gap`.
int jobs_until_brisk(Tempo& tempo, TimePoint& now, Duration gap) {
  constexpr JobKey key{1, 2, 3};
  tempo.arrived(key, now += gap, 1);
  int jobs = 0;
  for (; !tempo.is_brisk(key); ++jobs) tempo.arrived(key, now += 40us, 1);
  return jobs;
}

TEST(Tempo, AllowsForTheWaitInACrowd) {
  for (const std::size_t queues : {16, 160}) {
    Tempo tempo;
    TimePoint now{1s};
    for (int job = 0; job < 20; ++job) tempo.arrived({}, now += 1200us, queues);
    EXPECT_EQ(tempo.is_brisk({}), queues == 160);
  }
}

TEST(Tempo, WantsALongerRunAfterEachLongJob) {
  Tempo tempo;
  TimePoint now{1s};
  const int first = jobs_until_brisk(tempo, now, 1s);
  EXPECT_GE(first, 8);
  EXPECT_FALSE(tempo.is_brisk({1, 7, 3}));
  EXPECT_EQ(jobs_until_brisk(tempo, now, 1ms), first);
  EXPECT_EQ(jobs_until_brisk(tempo, now, 1s), 2 * first);
}

// How many jobs it takes; 0 if a thousand do not do.
int jobs_until_offered(detail::WaitingHabit& habit, Duration delay, Duration took) {
  for (int jobs = 1; jobs < 1000; ++jobs) {
    if (habit.will_sleep_at_once()) return jobs;
    habit.note_wait(delay, took);
  }
  return 0;
}

TEST(WaitingHabit, OffersTheCoreOnlyOfAThreadThatSleepsOnLongJobs) {
  detail::WaitingHabit habit;
  EXPECT_EQ(jobs_until_offered(habit, 500us, 1ms), 0);
  EXPECT_EQ(jobs_until_offered(habit, 1us, 50us), 0);
  const int first = jobs_until_offered(habit, 1us, 1ms);
  EXPECT_GT(first, 1);
  EXPECT_GT(jobs_until_offered(habit, 1us, 1ms), first) << "the last job was never waited for";
}

}  // namespace
}  // namespace lull::daemon
