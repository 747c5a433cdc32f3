#include <poll.h>
#include <sys/time.h>

#include <csignal>
#include <thread>

#include "tests/conformance/conformance.hpp"

namespace lull::test {
namespace {

using namespace std::chrono_literals;

class Queues : public Conformance {};
LULL_ON_EVERY_DEVICE(Queues);

TEST_P(Queues, JobsRunInOrderUnderEveryWayOfWaiting) {
  const Kernel dawdle = kernel("dawdle");
  for (const Wait wait : {Wait::automatic, Wait::block, Wait::yield, Wait::spin}) {
    const Queue queue = gpu().queue({.wait = wait});
    const auto value = gpu().host_array<unsigned>(1);
    unsigned expected = 0;
    for (unsigned job = 0; job < 120; ++job) {
      Job handle = queue.submit(dawdle, over(1), value, job % 40 == 39 ? a_while / 10 : 20'000, job);
      expected = stepped(expected, job);
      if (job % 7 > 3) continue;
      handle.wait();
      ASSERT_TRUE(handle.done());
      ASSERT_EQ(value[0], expected) << "job " << job << ", way " << int(wait);
    }
    queue.wait();
    EXPECT_EQ(value[0], expected);
  }
}

TEST_P(Queues, AFullQueueRefusesTrySubmitAndHoldsBackSubmit) {
  const Kernel advance = kernel("advance");
  const Queue queue = gpu().queue();
  const auto value = gpu().buffer<unsigned>(1);
  queue.submit(advance, over(1), value, 0, 1).wait();

  const pid_t worker = worker_of("test");
  ::kill(worker, SIGSTOP);
  unsigned jobs = 0;
  while (jobs < 1'000'000 && queue.try_submit(advance, over(1), value, jobs, 1)) ++jobs;
  ::kill(worker, SIGCONT);
  EXPECT_LT(jobs, 1'000'000U);

  for (const unsigned end = jobs + 1000; jobs < end; ++jobs) queue.submit(advance, over(1), value, jobs, 1);
  unsigned expected = 0;
  for (unsigned job = 0; job < jobs; ++job) expected = stepped(expected, job);
  EXPECT_THAT(value.to_vector(), ElementsAre(expected));
}

TEST_P(Queues, DroppedQueuesDoNotPileUpBehindALongJob) {
  const auto descriptors = [] {
    return std::ranges::distance(std::filesystem::directory_iterator("/proc/self/fd"));
  };
  const Kernel advance = kernel("advance");
  const auto value = gpu().buffer<unsigned>(1);
  const auto at_first = descriptors();
  gpu().queue().submit(kernel("dawdle"), over(1), value, 25 * a_while, 0);
  unsigned expected = 0;
  for (unsigned job = 0; job < 400; ++job) {
    gpu().queue().submit(advance, over(1), value, job, 1);
    expected = stepped(expected, job);
  }
  EXPECT_LT(descriptors(), at_first + 140);
  EXPECT_THAT(value.to_vector(), ElementsAre(expected));
}

TEST_P(Queues, BuffersOrderJobsAcrossQueues) {
  const Kernel dawdle = kernel("dawdle");
  const Kernel combine = kernel("combine");
  const std::array queues{gpu().queue(), gpu().queue(), gpu().queue()};
  const auto shared = gpu().buffer<unsigned>(1);
  const auto copy = gpu().buffer<unsigned>(1);
  queues[0].submit(dawdle, over(1), shared, a_while, 5);
  queues[1].submit(dawdle, over(1), copy, 2 * a_while, 0);
  queues[1].submit(combine, over(1), shared, copy, 1);  // after the write
  queues[2].submit(dawdle, over(1), shared, 0, 6);      // after that read
  EXPECT_THAT(shared.to_vector(), ElementsAre(stepped(5, 6)));
  EXPECT_THAT(copy.to_vector(), ElementsAre(5));
}

TEST_P(Queues, AfterOrdersJobsThatShareNoMemory) {
  const Kernel dawdle = kernel("dawdle");
  const Queue first = gpu().queue();
  const Queue second = gpu().queue();
  const auto one = gpu().buffer<unsigned>(1);
  const auto other = gpu().buffer<unsigned>(1);
  second.submit(dawdle, over(1), other, 0, 0).wait();
  const auto seen = gpu().host_array<unsigned>(1);
  first.submit(dawdle, over(1), one, 3 * a_while, 7);
  second.after(first.copy(one, seen));
  second.submit(dawdle, over(1), other, 0, 1).wait();
  EXPECT_EQ(seen[0], 7U);
}

TEST_P(Queues, AWaitCanTimeOut) {
  const Kernel dawdle = kernel("dawdle");
  const Queue queue = gpu().queue();
  const auto value = gpu().buffer<unsigned>(1);
  queue.submit(dawdle, over(1), value, 0, 0).wait();
  const pid_t worker = worker_of("test");
  ::kill(worker, SIGSTOP);
  Job job = queue.submit(dawdle, over(1), value, a_while, 4);
  EXPECT_FALSE(job.wait_for(1ms));
  EXPECT_FALSE(job.done());
  ::kill(worker, SIGCONT);
  EXPECT_TRUE(job.wait_for(1h));
  EXPECT_THAT(value.to_vector(), ElementsAre(4));
}

TEST_P(Queues, SignalsDoNotCutAWaitShort) {
  static std::atomic<int> alarms;
  struct sigaction action {};
  action.sa_handler = [](int) { ++alarms; };
  ::sigaction(SIGALRM, &action, nullptr);
  const itimerval often{{0, 500}, {0, 500}};
  const itimerval off{};
  ::setitimer(ITIMER_REAL, &often, nullptr);
  Words value{1};
  kernel(another_client(), "dawdle")(over(1), value, a_while, 2);
  ::setitimer(ITIMER_REAL, &off, nullptr);
  EXPECT_THAT(value, ElementsAre(stepped(1, 2)));
  EXPECT_GT(alarms, 0);
}

TEST_P(Queues, AnEventLoopHearsOfEveryEnd) {
  const Kernel dawdle = kernel("dawdle");
  pollfd watched{.fd = gpu().fd(), .events = POLLIN};
  EXPECT_EQ(::poll(&watched, 1, 0), 0);

  const std::array queues{gpu().queue(), gpu().queue()};
  const std::array values{gpu().buffer<unsigned>(1), gpu().buffer<unsigned>(1)};
  std::vector<Job> jobs;
  for (unsigned job = 0; job < 20; ++job)
    jobs.push_back(queues[job % 2].submit(dawdle, over(1), values[job % 2], a_while / 20, 0));
  while (!jobs.empty()) {
    ASSERT_EQ(::poll(&watched, 1, 60'000), 1);
    gpu().poll();
    std::erase_if(jobs, [](const Job& job) { return job.done(); });
  }
  EXPECT_TRUE(eventually([&] { return gpu().poll(), ::poll(&watched, 1, 0) == 0; }));
}

TEST_P(Queues, JobsTellTheirTimes) {
  const Kernel dawdle = kernel("dawdle");
  const auto value = gpu().host_array<unsigned>(1);
  const JobTimes plain = gpu().queue().submit(dawdle, over(1), value, 1000, 0).times();
  ASSERT_TRUE(plain.queued);
  EXPECT_LE(*plain.queued, plain.total);
  EXPECT_FALSE(plain.running);

  const JobTimes timed = gpu().queue({.timed = true}).submit(dawdle, over(1), value, a_while, 0).times();
  ASSERT_TRUE(timed.running);
  // No device makes a dependent multiplication in a tenth of a nanosecond.
  EXPECT_GT(*timed.running, a_while / 10 * 1ns);
  EXPECT_LE(*timed.running, timed.total);
}

TEST_P(Queues, AJobWhoseTransfersOverlapTellsItsTimeToo) {
  const Kernel advance = kernel("advance");
  const Queue queue = gpu().queue({.timed = true});
  const auto values = gpu().host_array<unsigned>(1 << 16);
  for (int job = 0; job < 200; ++job)
    ASSERT_TRUE(queue.submit(advance, over(1), values, job, 1).times().running) << "job " << job;
}

TEST_P(Queues, ThreadsShareAClientItsKernelsAndAQueue) {
  const Kernel advance = kernel("advance");
  const Queue shared = gpu().queue();
  std::vector<std::jthread> threads;
  for (unsigned thread = 0; thread < 6; ++thread) {
    threads.emplace_back([&, thread] {
      Words expected = random_words(300, thread);
      Words ordinary = expected;
      const auto buffer = gpu().to_device(expected);
      for (unsigned round = 0; round < 100; ++round) {
        advance(over(300), ordinary, round, 300);
        Job job = shared.submit(advance, over(300), buffer, round, 300);
        if (round % 3 == thread % 3) job.wait();
        expected = stepped(expected, round);
      }
      EXPECT_EQ(ordinary, expected);
      EXPECT_EQ(buffer.to_vector(), expected);
    });
  }
}

TEST_P(Queues, JobsGoOnWhileAnotherThreadCompiles) {
  const Kernel advance = kernel("advance");
  Words value{0};
  std::atomic<bool> has_compiled = false;
  const std::jthread compiler([&] {
    compile(fmt::format("KERNEL void fresh(GLOBAL uint* out) {{ out[0] = {}u; }}", std::random_device()()));
    has_compiled = true;
  });
  unsigned expected = 0;
  for (unsigned job = 0; !has_compiled; ++job) {
    advance(over(1), value, job, 1);
    ASSERT_EQ(value[0], expected = stepped(expected, job));
  }
}

TEST_P(Queues, HandlesMayBeDroppedInAnyOrder) {
  Job job;
  HostArray<unsigned> value;
  {
    const Client client = another_client();
    value = client.host_array<unsigned>(1);
    job = client.queue().submit(kernel(client, "dawdle"), over(1), value, a_while, 8);
  }
  job.wait();
  EXPECT_EQ(value[0], 8U);
}

}  // namespace
}  // namespace lull::test
