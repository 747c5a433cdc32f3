// Times are only ever checked from below, which no slow machine can upset.
#include <csignal>
#include <thread>

#include "proto/clock.hpp"
#include "tests/recovery/kernels.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/on_device.hpp"
#include "tests/support/private_daemon.hpp"

namespace lull::test {
namespace {

struct Worker {
  Job submit(unsigned long milliseconds = 0) const {
    return queue.submit(advance, over(1), value, 1U, 1U, milliseconds * turns_a_millisecond);
  }

  Client client;
  Kernel advance;
  Queue queue = client.queue();
  Buffer<unsigned> value = client.buffer<unsigned>(1);
};

class Holding : public OnDevice {
 protected:
  Worker worker(const ConnectOptions& options) const {
    const Client client = another_client(options);
    Worker made{client, compile(client, recovery_source).kernel("advance")};
    made.submit().wait();
    return made;
  }

  static std::string id_of(std::string_view name) {
    const Status status = daemon_status();
    return std::to_string(std::ranges::find(status.clients, name, &Status::Client::name)->id);
  }

  // The answer to a status comes after the workers have obeyed.
  static void pause(const std::string& target, bool is_paused = true) {
    set_rule(target, {{.is_paused = is_paused}});
    daemon_status();
  }
};
LULL_ON_EVERY_DEVICE(Holding);

TEST_P(Holding, APausedClientWaitsWithoutTimingOutOrStallingItsGroup) {
  const Worker paused = worker({.group = "paused", .name = "paused", .timeout = 300ms});
  pause(id_of("paused"));
  Job job = paused.submit();
  // Loading and unloading are chores.
  worker({.group = "paused"});
  EXPECT_FALSE(job.wait_for(400ms));
  pause(id_of("paused"), false);
  job.wait();
  EXPECT_EQ(paused.value.to_vector()[0], stepped(1, 1));
}

TEST_P(Holding, APauseOutlastsTheWorker) {
  if (GetParam() == Target::opencl_gpu) GTEST_SKIP() << "its jobs are lost with their buffers";
  const Worker paused = worker({.name = "outlasting"});
  pause(id_of("outlasting"));
  Job job = paused.submit();
  ::kill(worker_of("outlasting"), SIGKILL);
  EXPECT_FALSE(job.wait_for(1s));
  ASSERT_TRUE(eventually([] {
    return std::ranges::any_of(daemon_status().clients, [](const Status::Client& client) {
      return client.name == "outlasting" && client.worker_pid && client.terms.is_paused == true;
    });
  }));
  pause(id_of("outlasting"), false);
  job.wait();
}

TEST_P(Holding, HeldWorkDoesNotDelayAStop) {
  const PrivateDaemon daemon({"--drain", "600"});
  const Worker paused = worker({.group = "stopping", .reconnect = 0s});
  const Worker later = worker({.group = "later", .reconnect = 0s});
  pause("group:stopping");
  paused.submit();
  later.queue.submit_at(Clock::now() + 1h, later.advance, over(1), later.value, 1U, 1U, 0UL);
  const TimePoint start = Clock::now();
  stop_daemon();
  EXPECT_LT(Clock::now() - start, 5min);
}

TEST_P(Holding, CancellingEndsWhatWasSubmittedAndNothingLater) {
  const Worker one = worker({.group = "cancelled"});
  pause("group:cancelled");
  std::vector<Job> jobs(3000);
  for (Job& job : jobs) job = one.submit();
  jobs.push_back(one.queue.submit_at(Clock::now() + 1h, one.advance, over(1), one.value, 1U, 1U, 0UL));
  EXPECT_EQ(cancel_jobs("group:cancelled"), 1U);
  EXPECT_THAT([&] { one.value.to_vector(); }, fails_with(ErrorCode::cancelled, "lull cancel"));
  for (Job* job : {&jobs.front(), &jobs[2000], &jobs.back()})
    EXPECT_THAT([&] { job->wait(); }, fails_with(ErrorCode::cancelled, "cancelled"));
  pause("group:cancelled", false);
  one.submit().wait();
  EXPECT_EQ(one.value.to_vector()[0], stepped(1, 1));
}

TEST_P(Holding, CancellingStopsARunningKernel) {
  const Worker one = worker({.group = "running"});
  Job job = one.submit(endless / turns_a_millisecond);
  EXPECT_FALSE(job.wait_for(50ms));
  cancel_jobs("group:running");
  EXPECT_THAT([&] { job.wait(); }, fails_with(ErrorCode::cancelled, "cancelled"));
}

TEST_P(Holding, AJobKeepsItsStartTimeAndOtherQueuesGoOn) {
  const Worker one = worker({.timeout = 200ms});
  const Queue distant = one.client.queue();
  const Job never_due =
      distant.submit_at(Clock::now() + 1h, one.advance, over(1), one.client.buffer<unsigned>(1), 1U, 1U, 0UL);
  const TimePoint start = Clock::now() + 300ms;
  one.queue.submit_at(start, one.advance, over(1), one.value, 1U, 1U, 0UL).wait();
  EXPECT_GE(Clock::now(), start);
  EXPECT_FALSE(never_due.done());
}

TEST_P(Holding, EachKernelHasItsDelay) {
  const Worker one = worker({.delay = 20ms});
  const TimePoint start = Clock::now();
  for (int job = 0; job < 10; ++job) one.submit();
  one.queue.wait();
  EXPECT_GE(Clock::now() - start, 200ms);
}

TEST_P(Holding, ClientsInDifferentWorkersShareARulesBudget) {
  const std::array workers{worker({}), worker({})};
  const std::string process = "pid:" + std::to_string(::getpid());
  set_rule(process, {{.limit = 0.2}});
  daemon_status();
  const std::array queues{workers[0].client.queue({.timed = true}), workers[1].client.queue({.timed = true})};
  std::vector<Job> jobs(40);
  const TimePoint start = Clock::now();
  for (std::size_t job = 0; job < jobs.size(); ++job)
    jobs[job] = queues[job % 2].submit(workers[job % 2].advance, over(1), workers[job % 2].value, 1U, 1U,
                                       4 * turns_a_millisecond);
  Duration busy{};
  for (Job& job : jobs) busy += job.times().running.value();
  // With a budget each, it would be 40%.
  EXPECT_LT(busy, 0.3 * (Clock::now() - start));
  set_rule(process, {.resets = true});
}

TEST_P(Holding, AFloodDoesNotCrowdOutAClientThatWaitsForEachJob) {
  for (const Priority priority : {Priority::normal, Priority::high}) {
    const Worker flooder = worker({.group = "flood", .priority = priority});
    const Worker modest = worker({.group = "flood"});
    Job last;
    for (int job = 0; job < 10'000; ++job) last = flooder.submit(2);
    for (int job = 0; job < 20; ++job) modest.submit().wait();
    EXPECT_FALSE(last.done());
  }
}

TEST_P(Holding, TermsOutOfRangeAreRefused) {
  EXPECT_THAT([&] { another_client({.limit = 30}); },
              fails_with(ErrorCode::invalid_argument, "from 0.001 to 1"));
  EXPECT_THAT([&] { another_client({.delay = -1s}); }, fails_with(ErrorCode::invalid_argument, "a delay"));
}

}  // namespace
}  // namespace lull::test
