// Timeouts, cancelling, and kernels that outlast their client.
#include "tests/recovery/recovery.hpp"

namespace lull::test {
namespace {

class Overdue : public Recovery {};
LULL_ON_EVERY_DEVICE(Overdue);

TEST_P(Overdue, AnEndlessKernelTimesOutAndItsQueueGoesOn) {
  const Survivor tenant = survivor({.timeout = 1s});
  const Queue queue = tenant.ready_queue();
  const auto spoiled = tenant.client.buffer<unsigned>(1);
  const auto value = tenant.client.host_array<unsigned>(1);
  const TimePoint start = Clock::now();
  Job job = tenant.block(queue, spoiled);
  Job later = tenant.advance(queue, value, 2);
  EXPECT_THAT([&] { job.wait(); }, fails_with(ErrorCode::timed_out, "timeout of 1 s"));
  EXPECT_GE(Clock::now() - start, 1s);
  EXPECT_THAT([&] { spoiled.to_vector(); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("timeout of 1 s")));
  later.wait();
  EXPECT_EQ(value[0], 2U);
}

TEST_P(Overdue, WaitingForOtherJobsDoesNotCountAgainstTheTimeout) {
  const Survivor tenant = survivor({.timeout = 1s});
  const auto value = tenant.client.buffer<unsigned>(1);
  // Each waits on the device for the one before it, and together they take well over the timeout.
  unsigned expected = 0;
  for (int job = 0; job < 60; ++job, expected = stepped(expected, 1))
    tenant.advance(tenant.client.queue(), value, 1, 50 * turns_a_millisecond);
  EXPECT_THAT(value.to_vector(), ElementsAre(expected));
}

TEST_P(Overdue, NeighboursFinishTheirJobsBeforeTheKillAndLoseNothing) {
  const Survivor culprit = survivor({.group = "patient", .timeout = 500ms});
  const Survivor neighbour = survivor({.group = "patient"});
  const Queue queue = neighbour.ready_queue();
  const auto kept = neighbour.client.to_device(Words{7});
  const auto value = neighbour.client.host_array<unsigned>(1);
  const pid_t worker = neighbour.worker();
  Job endless_job = culprit.advance(culprit.client.queue(), culprit.client.buffer<unsigned>(1), 0, endless);
  // It always has a job on the device.
  unsigned expected = 0;
  for (Job former; !endless_job.done(); expected = stepped(expected, 1))
    std::exchange(former, neighbour.advance(queue, value, 1, 30 * turns_a_millisecond)).wait();
  EXPECT_THAT([&] { endless_job.wait(); }, fails_with(ErrorCode::timed_out));
  EXPECT_TRUE(has_ended(worker));
  queue.wait();
  EXPECT_EQ(value[0], expected);
  if (keeps_buffers()) {
    EXPECT_THAT(kept.to_vector(), ElementsAre(7));
  }
}

TEST_P(Overdue, ANeighbourThatDoesNotFinishInTimeLearnsWhoWasGuilty) {
  const Survivor culprit = survivor({.group = "hasty", .name = "culprit"});
  const Survivor neighbour = survivor({.group = "hasty"});
  const Queue ours = culprit.ready_queue();
  const Queue other = neighbour.ready_queue();
  Job theirs = neighbour.launched(
      [&] { return neighbour.advance(other, neighbour.client.host_array<unsigned>(1), 0, endless); });
  Job guilty = culprit.launched(
      [&] { return culprit.advance(ours, culprit.client.host_array<unsigned>(1), 0, endless); });
  guilty.cancel();
  EXPECT_THAT([&] { theirs.wait(); }, fails_with(interrupted, "'culprit' (process", "was cancelled"));
  EXPECT_THAT([&] { guilty.wait(); }, fails_with(ErrorCode::cancelled));
}

TEST_P(Overdue, ACancelledJobInTheQueueIsSkippedWithoutAKill) {
  const Survivor tenant = survivor();
  const Queue queue = tenant.ready_queue();
  const auto value = tenant.client.to_device(Words{1});
  const auto busy = tenant.client.buffer<unsigned>(1);
  const pid_t worker = tenant.worker();
  // The worker has read the first ones, and not yet the last.
  constexpr unsigned count = 3000;
  std::vector<Job> jobs;
  tenant.block(queue, busy, 50 * turns_a_millisecond);
  for (unsigned job = 0; job < count; ++job) jobs.push_back(tenant.advance(queue, value, job));
  const auto is_cancelled = [](unsigned job) { return job == 0 || job == 500 || job == count - 1; };
  unsigned expected = 1;
  for (unsigned job = 0; job < count; ++job)
    is_cancelled(job) ? jobs[job].cancel() : void(expected = stepped(expected, job));
  queue.wait();
  EXPECT_THAT(value.to_vector(), ElementsAre(expected));
  for (unsigned job = 0; job < count; ++job) {
    jobs[job].cancel();
    if (!is_cancelled(job)) jobs[job].wait();
    if (is_cancelled(job)) {
      EXPECT_THAT([&] { jobs[job].wait(); }, fails_with(ErrorCode::cancelled, "before it ran"));
    }
  }
  EXPECT_EQ(tenant.worker(), worker);
}

TEST_P(Overdue, ACancelledKernelIsStoppedAndASkippedJobStaysSkipped) {
  const Survivor tenant = survivor();
  const Queue queue = tenant.ready_queue();
  const auto spoiled = tenant.client.buffer<unsigned>(1);
  const auto value = tenant.client.host_array<unsigned>(1);
  Job running = tenant.block(queue, spoiled);
  tenant.advance(queue, value, 2);
  Job skipped = tenant.advance(queue, value, 3);
  Job last = tenant.advance(queue, value, 4);
  skipped.cancel();
  running.cancel();
  EXPECT_THAT([&] { running.wait(); }, fails_with(ErrorCode::cancelled, "while it ran"));
  EXPECT_THAT([&] { skipped.wait(); }, fails_with(ErrorCode::cancelled, "before it ran"));
  EXPECT_THAT([&] { spoiled.to_vector(); }, fails_with(interrupted, "cancelled"));
  last.wait();
  EXPECT_EQ(value[0], stepped(2, 4));
}

TEST_P(Overdue, ADeadClientsEndlessKernelDoesNotHoldItsGroupsWorker) {
  LULL_SKIP_UNLESS_BUFFERS_ARE_KEPT();
  const Survivor neighbour = survivor({.group = "haunted"});
  const auto kept = neighbour.client.to_device(Words{7});
  const pid_t worker = neighbour.worker();
  {
    const Survivor ghost = survivor({.group = "haunted"});
    ghost.launched([&] {
      return ghost.advance(ghost.client.queue(), ghost.client.buffer<unsigned>(1), 0, 3 * endless);
    });
  }
  // A worker that was left alone would stay for its other client.
  EXPECT_TRUE(eventually([&] { return has_ended(worker); }));
  neighbour.advance(neighbour.client.queue(), kept, 1);
  EXPECT_THAT(kept.to_vector(), ElementsAre(stepped(7, 1)));
}

}  // namespace
}  // namespace lull::test
