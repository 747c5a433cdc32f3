// A job runs at most once and ends exactly once.
#include <fmt/core.h>
#include <poll.h>

#include <fstream>
#include <future>
#include <thread>

#include "tests/recovery/recovery.hpp"

namespace lull::test {
namespace {

class Jobs : public Recovery {};
LULL_ON_EVERY_DEVICE(Jobs);

bool has_completed(Job job) {
  try {
    job.wait();
    return true;
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), interrupted) << error.what();
    return false;
  }
}

TEST_P(Jobs, ThatHadNotStartedRunWhileTheirClientSleepsInAWait) {
  const Survivor tenant = survivor();
  const Queue queue = tenant.client.queue();
  const auto value = tenant.client.host_array<unsigned>(1);
  tenant.advance(queue, value, 1).wait();
  tenant.stop_worker();
  tenant.advance(queue, value, 2);
  auto waiting =
      std::async(std::launch::async, [job = tenant.advance(queue, value, 3)]() mutable { job.wait(); });
  shared_daemon().end(SIGKILL);
  EXPECT_EQ(waiting.wait_for(200ms), std::future_status::timeout);
  shared_daemon().start();
  waiting.get();
  EXPECT_EQ(value[0], stepped(stepped(1, 2), 3));
}

TEST_P(Jobs, WakeAnEventLoopWhetherTheyAreInterruptedOrSentAgain) {
  const Survivor tenant = survivor();
  const Queue queue = tenant.client.queue();
  const auto value = tenant.client.host_array<unsigned>(1);
  tenant.advance(queue, value, 1).wait();
  const Job doomed = tenant.block(queue, tenant.client.buffer<unsigned>(1));
  const Job later = tenant.advance(queue, value, 2);
  tenant.client.poll();
  tenant.kill_worker();
  for (pollfd watched{.fd = tenant.client.fd(), .events = POLLIN}; !later.done(); tenant.client.poll())
    ASSERT_EQ(::poll(&watched, 1, 60'000), 1);
  EXPECT_TRUE(doomed.done());
  EXPECT_FALSE(has_completed(doomed));
  EXPECT_TRUE(has_completed(later));
  EXPECT_EQ(value[0], stepped(1, 2));
}

TEST_P(Jobs, ThatDependOnAnInterruptedOneEndWithItAndTheOthersRun) {
  const Survivor tenant = survivor();
  const Queue queue = tenant.ready_queue();
  const Queue reading = tenant.ready_queue();
  const Queue following = tenant.ready_queue();
  const auto second = tenant.client.host_array<unsigned>(1);
  const auto third = tenant.client.host_array<unsigned>(1);
  const auto unrelated = tenant.client.host_array<unsigned>(1);
  const auto followers = tenant.client.host_array<unsigned>(1);
  const auto fresh = tenant.client.host_array<unsigned>(1);
  const auto first = tenant.client.buffer<unsigned>(1);
  fresh[0] = 9;

  tenant.block(queue, first);
  Job direct = tenant.combine(queue, first, second);
  Job indirect = tenant.combine(reading, second, third);
  Job independent = tenant.advance(queue, unrelated, 4);
  following.after(direct);
  Job follower = tenant.advance(following, followers, 1);
  queue.copy(fresh, first);
  Job after_overwrite = tenant.combine(queue, first, unrelated);
  tenant.kill_worker();

  // The last one has completed, and yet this tells of the others, once.
  EXPECT_THAT([&] { queue.wait(); }, fails_with(interrupted));
  queue.wait();
  for (int time = 0; time < 2; ++time) {
    for (Job job : {direct, indirect, follower})
      EXPECT_THAT([&] { job.wait(); }, fails_with(interrupted, "depends", "signal 9"));
    independent.wait();
    after_overwrite.wait();
  }
  EXPECT_THAT((Words{second[0], third[0], followers[0], unrelated[0]}), ElementsAre(0, 0, 0, stepped(4, 9)));
  EXPECT_THAT(first.to_vector(), ElementsAre(9));
}

// Fused, in graphs, fanned out or one by one.
TEST_P(Jobs, RunAtMostOnceHoweverTheyAreBatched) {
  LULL_SKIP_UNLESS_BUFFERS_ARE_KEPT();
  const Survivor tenant = survivor();
  for (const auto& [is_unordered, turns] :
       {std::pair(true, 0UL), {false, 0UL}, {true, turns_a_millisecond / 5}}) {
    const unsigned count = turns ? 1000 : is_gpu() ? 200'000 : 10'000;
    const Queue queue = tenant.client.queue({.unordered = is_unordered});
    const auto ledger = tenant.client.to_device(Words(2 * count));
    std::vector<Job> jobs;
    std::jthread killer;
    for (unsigned job = 0; job < count; ++job) {
      jobs.push_back(tenant.tally(queue, ledger, job, turns));
      if (job == count / 4) jobs.back().wait();
      if (job == count / 4)
        killer = std::jthread([worker = tenant.worker()] {
          std::this_thread::sleep_for(1ms);
          ::kill(worker, SIGKILL);
        });
    }
    killer.join();
    std::vector<char> completed(count);
    std::ranges::transform(jobs, completed.begin(), has_completed);
    const Words counts = ledger.to_vector();
    for (std::size_t job = 0; job < count; ++job) {
      ASSERT_LE(counts[2 * job], 1U) << job;
      ASSERT_TRUE(counts[2 * job + 1] == 1 || !completed[job]) << job;
    }
  }
}

TEST_P(Jobs, AreNotInterruptedByAStopThatDrains) {
  const Survivor tenant = survivor();
  const Queue queue = tenant.client.queue();
  const auto value = tenant.client.host_array<unsigned>(1);
  unsigned expected = 0;
  tenant.launched([&] { return tenant.advance(queue, value, 0, 20 * turns_a_millisecond); });
  for (unsigned job = 1; job < 40; expected = stepped(expected, job++))
    tenant.advance(queue, value, job, 20 * turns_a_millisecond);
  restart_daemon(SIGTERM);
  queue.wait();
  EXPECT_EQ(value[0], expected);
}

// Behind a kernel that is known to be long, the worker holds back all downloads but the first.
TEST_P(Jobs, ThatAreLaunchedInPartAreFinishedByAStopThatDrains) {
  const Survivor tenant = survivor();
  const Kernel spread = compile(tenant.client, recovery_source).kernel("spread");
  const Queue queue = tenant.client.queue();
  const auto array = [&] { return tenant.client.host_array<unsigned>(1); };
  const std::array outputs{array(), array(), array()};
  const auto submit = [&] {
    return queue.submit(spread, grid(1, 1), outputs[0], outputs[1], outputs[2], 7, 300 * turns_a_millisecond);
  };
  for (int lesson = 0; lesson < 4; ++lesson) submit().wait();
  outputs[2][0] = 0;
  Job job = tenant.launched(submit);
  restart_daemon(SIGTERM);
  job.wait();
  EXPECT_EQ(outputs[2][0], 7);
}

// On a GPU, their uploads run ahead of their kernels in a queue of their own.
TEST_P(Jobs, WithLargeHostArraysAreFinishedByAStopThatDrains) {
  const Survivor tenant = survivor();
  const Queue queue = tenant.client.queue();
  std::array<HostArray<unsigned>, 16> arrays;
  for (auto& array : arrays) array = tenant.client.host_array<unsigned>(100'000);
  const auto submit_all = [&] {
    for (const auto& array : arrays) tenant.advance(queue, array, 1, 40 * turns_a_millisecond);
  };
  submit_all();
  queue.wait();
  submit_all();
  arrays[0].wait();
  restart_daemon(SIGTERM);
  queue.wait();
  for (const auto& array : arrays) EXPECT_THAT(words_of(array), Each(stepped(1, 1)));
}

TEST_P(Jobs, FailWhenNoDaemonComesBackAndALaterOneFindsAllAsItWas) {
  const Survivor tenant = survivor({.reconnect = 200ms});
  const Queue queue = tenant.client.queue();
  const auto value = tenant.client.host_array<unsigned>(1);
  const auto kept = tenant.client.to_device(Words{7});
  tenant.advance(queue, value, 1).wait();
  const pid_t worker = tenant.worker();
  shared_daemon().end(SIGKILL);
  ASSERT_TRUE(eventually([&] { return has_ended(worker); }));
  const auto finds_no_daemon = fails_with(ErrorCode::no_daemon, shared_daemon().socket().string());
  EXPECT_THAT([&] { tenant.advance(queue, value, 2).wait(); }, finds_no_daemon);
  EXPECT_THAT([&] { compile(tenant.client, recovery_source); }, finds_no_daemon);

  shared_daemon().start();
  std::this_thread::sleep_for(300ms);
  EXPECT_THAT(daemon_status().workers, testing::IsEmpty()) << "an idle client needs no worker";
  tenant.advance(queue, value, 3).wait();
  EXPECT_EQ(value[0], stepped(1, 3));
  if (keeps_buffers()) {
    EXPECT_THAT(kept.to_vector(), ElementsAre(7));
  }
}

TEST_P(Jobs, FailWhenOneWorkerAfterAnotherDies) {
  const Survivor tenant = survivor();
  const Queue queue = tenant.client.queue();
  const auto value = tenant.client.host_array<unsigned>(1);
  tenant.advance(queue, value, 1).wait();
  {
    const std::jthread killer([daemon = shared_daemon().pid()](const std::stop_token& stop) {
      for (; !stop.stop_requested(); std::this_thread::sleep_for(1ms)) {
        std::ifstream children(fmt::format("/proc/{0}/task/{0}/children", daemon));
        for (pid_t child = 0; children >> child;) ::kill(child, SIGKILL);
      }
    });
    EXPECT_TRUE(eventually([&] {
      return testing::Value([&] { tenant.advance(queue, value, 2).wait(); },
                            testing::ThrowsMessage<Error>(testing::HasSubstr("no new worker")));
    }));
  }
  restart_daemon(SIGKILL);
  value[0] = 3;
  tenant.advance(queue, value, 4).wait();
  EXPECT_EQ(value[0], stepped(3, 4));
}

}  // namespace
}  // namespace lull::test
