#include <sys/wait.h>

#include "tests/conformance/conformance.hpp"

namespace lull::test {
namespace {

constexpr auto interrupted = ErrorCode::interrupted;
// Far from any mapping, and still an address that the hardware takes.
constexpr unsigned long far_away = 1UL << 44;

class Faults : public Conformance {};
LULL_ON_EVERY_DEVICE(Faults);

TEST_P(Faults, ACompileErrorNamesItsLineAndCostsNothing) {
  const auto kept = gpu().to_device(Words{3});
  EXPECT_THAT([&] { compile("KERNEL void broken() {\n  undeclared = 1;\n}"); },
              fails_with(ErrorCode::compile_failed, "undeclared", is_cuda() ? "test(2)" : "test:2:"));
  EXPECT_THAT([&] { gpu().compile_file("/nonexistent/kernel.cl"); },
              fails_with(ErrorCode::invalid_argument, "/nonexistent/kernel.cl"));
  EXPECT_THAT([&] { kernel("absent"); }, fails_with(ErrorCode::invalid_argument, "absent", "advance"));
  kernel("advance")(over(1), kept, 1, 1);
  EXPECT_THAT(kept.to_vector(), ElementsAre(stepped(3, 1)));
}

TEST_P(Faults, ACrashEndsTheWaitAndSparesOtherClients) {
  const Client neighbour = another_client();
  const auto theirs = neighbour.to_device(Words{3});
  const std::uint64_t restarts = daemon_status().worker_restarts;
  for (const Wait wait : {Wait::automatic, Wait::block, Wait::spin}) {
    const Kernel crash = kernel("crash");
    const Queue queue = gpu().queue({.wait = wait});
    const auto ours = gpu().buffer<unsigned>(1);
    // Harmless ones first, so that the wait is a timed sleep.
    for (int job = 0; job < 10; ++job) queue.submit(crash, over(1), ours, 0).wait();
    EXPECT_THAT([&] { queue.submit(crash, over(1), ours, far_away).wait(); },
                fails_with(interrupted, "kernel crashed", "'crash'"));
    EXPECT_THAT([&] { ours.to_vector(); }, fails_with(interrupted, "kernel crashed"));
    EXPECT_THAT([&] { kernel("advance")(over(1), ours, 1, 1); }, fails_with(interrupted, "no valid data"));
  }
  EXPECT_EQ(daemon_status().worker_restarts, restarts + 3);
  EXPECT_THAT(theirs.to_vector(), ElementsAre(3));
  Words value{1};
  kernel("advance")(over(1), value, 1, 1);
  EXPECT_THAT(value, ElementsAre(stepped(1, 1)));
}

TEST_P(Faults, ACrashThatNobodyWaitsForIsNoticed) {
  const Job job = gpu().queue().submit(kernel("crash"), over(1), gpu().buffer<unsigned>(1), far_away);
  EXPECT_TRUE(eventually([&] { return job.done(); }));
  EXPECT_THAT([&] { Job(job).wait(); }, fails_with(interrupted, "kernel crashed"));
}

TEST_P(Faults, AJobThatFinishedBeforeACrashCanStillBeFollowed) {
  const Kernel crash = kernel("crash");
  const Queue queue = gpu().queue();
  const auto doomed = gpu().buffer<unsigned>(1);
  Job finished = queue.submit(crash, over(1), doomed, 0);
  finished.wait();
  Job failed = queue.submit(crash, over(1), doomed, far_away);
  EXPECT_THAT([&] { failed.wait(); }, fails_with(interrupted));

  const Kernel advance = kernel("advance");
  const auto value = gpu().to_device(Words{1});
  EXPECT_THAT([&] { queue.after(failed); }, fails_with(interrupted));
  queue.after(finished);
  queue.submit(advance, over(1), value, 2, 1);
  EXPECT_THAT(value.to_vector(), ElementsAre(stepped(1, 2)));
}

TEST_P(Faults, ARefusedJobFailsAloneAndIsNeverMissed) {
  if (is_cuda()) GTEST_SKIP() << "CUDA takes overlapping slices at any offset";
  const Kernel combine = kernel("combine");
  const Queue queue = gpu().queue();
  const auto values = gpu().to_device(Words{1, 2, 3, 4});
  const auto refused = [&] {
    return queue.submit(combine, over(1), values.slice(1, 2), values.slice(2, 2), 1);
  };
  constexpr auto invalid = ErrorCode::invalid_argument;
  EXPECT_THAT([&] { refused().wait(); }, fails_with(invalid, "'from' and 'to' overlap"));
  refused();
  EXPECT_THAT([&] { values.to_vector(); }, fails_with(invalid, "earlier job"));
  refused();
  EXPECT_THAT([&] { queue.submit(combine, over(1), values.slice(0, 1), values.slice(3, 1), 1).wait(); },
              fails_with(invalid, "earlier job"));
  EXPECT_THAT(values.to_vector(), ElementsAre(1, 2, 3, stepped(4, 1)));
}

TEST_P(Faults, AForkedChildConnectsForItself) {
#ifdef __SANITIZE_THREAD__
  GTEST_SKIP() << "ThreadSanitizer cannot start threads in a forked child";
#endif
  std::optional<Kernel> advance = kernel("advance");
  std::optional<Buffer<unsigned>> value = gpu().to_device(Words{1});
  const pid_t child = ::fork();
  if (child == 0) {
    const bool is_refused = testing::Value([&] { (*advance)(over(1), *value, 1, 1); },
                                           fails_with(ErrorCode::invalid_argument, "fork"));
    advance.reset();
    value.reset();
    Words own{2};
    kernel(another_client(), "advance")(over(1), own, 1, 1);
    ::_exit(is_refused && own[0] == stepped(2, 1) ? 0 : 1);
  }
  int status = -1;
  ::waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  (*advance)(over(1), *value, 5, 1);
  EXPECT_THAT(value->to_vector(), ElementsAre(stepped(1, 5)));
}

}  // namespace
}  // namespace lull::test
