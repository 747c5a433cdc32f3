#include <thread>

#include "tests/remote/fixture.hpp"

namespace lull::test {
namespace {

class RemoteQueues : public Remote {};
LULL_ON_ALL_HARDWARE(RemoteQueues);

constexpr cl_int a_while = 20'000'000;

TEST_P(RemoteQueues, AJobEndsAfterWhatItWaitedFor) {
  Queue other(*device, {});
  const Memory ints = buffer_of({0});
  for (int round = 1; round <= 100; ++round) {
    int seen = 0;
    increment(*queue, ints, 10'000);
    const Job read = queue->read({ints}, {&seen}, {sizeof seen, 1, 1}, false);
    other.after(read);
    ASSERT_EQ(other.mark().wait(), CL_COMPLETE);
    ASSERT_EQ(seen, round);
    ASSERT_EQ(read.status(), CL_COMPLETE);
  }
}

TEST_P(RemoteQueues, ARefusalFailsOnlyItsOwnJob) {
  const auto program = build("kernel __attribute__((reqd_work_group_size(2, 1, 1))) void k(int n) {}");
  const Memory ints = buffer_of({0});
  const Job refused =
      queue->launch(*program, 0, {.global = {4}, .local = {4}}, std::array{Argument{bytes_of(1)}});
  EXPECT_EQ(increment(*queue, ints).wait(), CL_COMPLETE);
  EXPECT_EQ(refused.status(), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(queue->take_failure(), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(queue->take_failure(), CL_SUCCESS);
  EXPECT_EQ(ints_in(ints), std::vector{1});
}

TEST_P(RemoteQueues, TooMuchLocalMemoryIsRefused) {
  const auto program = build("kernel void k(local int* scratch) { *scratch = 1; }");
  EXPECT_EQ(queue->launch(*program, 0, {.global = {1}}, std::array{Argument{.local_bytes = 1 << 30}}).wait(),
            CL_OUT_OF_RESOURCES);
  EXPECT_FALSE(device->is_lost());
}

TEST_P(RemoteQueues, KeepTheTimesOfEveryJob) {
  Queue profiled(*device, {.is_profiled = true});
  const Memory ints = buffer_of({0});
  cl_ulong previous = now();
  std::vector<Job> jobs(3000);
  for (Job& job : jobs) job = increment(profiled, ints, 100);
  const Job mark = profiled.mark();
  mark.wait();
  for (const Job& job : jobs) {
    ASSERT_GE(job.times().start, previous);
    ASSERT_GT(job.times().end, job.times().start);
    previous = job.times().end;
  }
  EXPECT_GE(mark.times().start, previous);
  EXPECT_LE(mark.times().end, now());
}

TEST_P(RemoteQueues, TakeMoreJobsThanTheirRingHolds) {
  constexpr int jobs = 40'000;
  const Memory ints = buffer_of({0});
  for (int job = 0; job < jobs; ++job) increment(*queue, ints);
  EXPECT_EQ(ints_in(ints), std::vector{jobs});
}

TEST_P(RemoteQueues, DroppedMemoryOutlivesItsJobs) {
  Queue other(*device, {});
  const Job job = increment(other, buffer_of({0}), a_while);
  const Memory next = buffer_of({0});
  job.wait();
  EXPECT_EQ(ints_in(next), std::vector{0});
}

TEST_P(RemoteQueues, AWatcherWakesForAJobOrAnotherThread) {
  Watcher watcher;
  const Job job = increment(*queue, buffer_of({0}), a_while);
  watcher.sleep({&job, 1});
  EXPECT_EQ(job.status(), CL_COMPLETE);
  const std::jthread waker([&] { watcher.wake(); });
  watcher.sleep({});
}

}  // namespace
}  // namespace lull::test
