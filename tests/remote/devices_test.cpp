#include <sys/wait.h>

#include <csignal>

#include "proto/environment.hpp"
#include "tests/remote/fixture.hpp"
#include "tests/support/private_daemon.hpp"

namespace lull::test {
namespace {

class RemoteDevices : public Remote {};
LULL_ON_ALL_HARDWARE(RemoteDevices);

TEST_P(RemoteDevices, FollowLullDevice) {
  const Variable wanted("LULL_DEVICE", description.id);
  const auto platforms = find_platforms();
  ASSERT_EQ(platforms.size(), 1);
  ASSERT_EQ(platforms[0].devices.size(), 1);
  EXPECT_EQ(platforms[0].devices[0].answers.at(CL_DEVICE_NAME), description.answers.at(CL_DEVICE_NAME));
}

TEST_P(RemoteDevices, AreHiddenFromWorkers) {
  const Variable inside(worker_variable, "1");
  EXPECT_TRUE(find_platforms().empty());
}

TEST_P(RemoteDevices, ASubDeviceRunsKernels) {
  if (answer<cl_uint>(description.answers, CL_DEVICE_PARTITION_MAX_SUB_DEVICES) < 2)
    GTEST_SKIP() << "the device has no parts";
  const auto parts =
      device->partition(std::array<cl_device_partition_property, 3>{CL_DEVICE_PARTITION_EQUALLY, 1, 0});
  ASSERT_EQ(parts.size(), answer<cl_uint>(description.answers, CL_DEVICE_MAX_COMPUTE_UNITS));
  EXPECT_EQ(answer<cl_uint>(parts[1].answers, CL_DEVICE_MAX_COMPUTE_UNITS), 1);
  queue.emplace(device.emplace(parts[1]), QueueOptions{});
  const Memory ints = buffer_of(counting(8));
  increment(*queue, ints);
  EXPECT_EQ(ints_in(ints), counting(8, 1));
}

TEST_P(RemoteDevices, ABadPartitionGetsTheDriversCode) {
  try {
    device->partition(std::array<cl_device_partition_property, 2>{12345, 0});
    FAIL();
  } catch (const Error& error) {
    EXPECT_LT(error.driver_code(), 0);
    EXPECT_EQ(status_of(error), error.driver_code());
  }
}

TEST_P(RemoteDevices, ALostWorkerFailsItsJobsAndWakesWatchers) {
  const Job job = increment(*queue, buffer_of({0}), INT32_MAX);
  ASSERT_TRUE(eventually([&] { return job.status() == CL_RUNNING; }));
  ::kill(worker_of(program_invocation_short_name), SIGKILL);
  Watcher().sleep({&job, 1});
  EXPECT_EQ(job.wait(), CL_OUT_OF_RESOURCES);
  EXPECT_NE(job.reason().find("killed"), std::string::npos) << job.reason();
  EXPECT_TRUE(device->is_lost());
}

TEST_P(RemoteDevices, ATimeoutFailsAnEndlessKernel) {
  const Variable timeout("LULL_TIMEOUT", "300ms");
  const Device hasty(description);
  Queue its_queue(hasty, {});
  const Built built = Program::build(hasty, R"(kernel void k(global uint* x) {
    for (ulong turn = 0; turn < 7000000000; ++turn) *x = *x * *x + 12345;
  })",
                                     "");
  const Memory word = Memory::buffer(hasty, 4);
  const Job job = its_queue.launch(*built.program, 0, {.global = {1}, .local = {1}},
                                   std::array{Argument{.memory = &word}});
  EXPECT_EQ(job.wait(), CL_OUT_OF_RESOURCES);
  EXPECT_NE(job.reason().find("timeout of 0.3 s"), std::string::npos) << job.reason();
}

TEST_P(RemoteDevices, ARestartIsOutlivedIfNothingIsInDoubt) {
  const Memory ints = buffer_of(counting(4));
  ASSERT_EQ(increment(*queue, ints).wait(), CL_COMPLETE);
  const auto restart = [] {
    shared_daemon().end(SIGTERM);
    shared_daemon().start();
  };
  restart();
  if (GetParam() == Hardware::cpu) {
    increment(*queue, ints);
    EXPECT_EQ(ints_in(ints), counting(4, 2));
    // The next worker might find other headers.
    const auto program = build("#include \"/dev/null\"\nkernel void k() {}");
    restart();
  }
  EXPECT_TRUE(eventually([&] { return device->is_lost(); }));
}

TEST_P(RemoteDevices, AForkedChildLeavesItsParentAlone) {
  Memory ints = buffer_of(counting(4));
  const pid_t child = ::fork();
  if (child == 0) try {
      ints = {};
      queue->mark();
      ::_exit(1);
    } catch (const Error&) {
      queue.reset();
      device.reset();
      ::_exit(0);
    }
  int status = 1;
  ::waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  increment(*queue, ints);
  EXPECT_EQ(ints_in(ints), counting(4, 1));
}

TEST(RealDrivers, AreTheOnesFromBeforeLullExec) {
  const std::string ours = "OCL_ICD_VENDORS=/opt/lib/lull/vendors";
  EXPECT_EQ(with_real_drivers({ours, "LULL_OCL_ICD_VENDORS=/mine", "LULL_OCL_ICD_FILENAMES=a.so"}),
            Environment({"OCL_ICD_VENDORS=/mine", "OCL_ICD_FILENAMES=a.so"}));
  EXPECT_EQ(with_real_drivers({"A=1", ours, "LULL_OCL_ICD_VENDORS=", "LULL_OCL_ICD_FILENAMES="}),
            Environment{"A=1"});
  EXPECT_EQ(with_real_drivers({ours + "/"}), Environment{});
  EXPECT_EQ(with_real_drivers({"OCL_ICD_VENDORS=/mine"}), Environment{"OCL_ICD_VENDORS=/mine"});
}

}  // namespace
}  // namespace lull::test
