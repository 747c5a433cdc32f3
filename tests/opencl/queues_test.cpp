#include <CL/cl_ext_lull.h>
#include <sys/time.h>

#include <csignal>
#include <fstream>
#include <thread>

#include "tests/opencl/driver.hpp"
#include "tests/support/private_daemon.hpp"

namespace lull::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::chrono::nanoseconds time_on(clockid_t clock) {
  timespec time{};
  ::clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

std::size_t entries_in(const std::filesystem::path& folder) {
  return std::distance(std::filesystem::directory_iterator(folder), {});
}

class Queues : public OnOpenCl {
 protected:
  // The share of a core that this process takes to wait for a long kernel in a blocking read.
  double cost_of_waiting(cl_command_queue on) const {
    const auto values = buffer({0, 0});
    const auto slow = kernel(slow_source);
    set_arguments(slow, values, 100'000'000);
    const auto used = time_on(CLOCK_PROCESS_CPUTIME_ID);
    const auto start = time_on(CLOCK_MONOTONIC);
    run(slow, 1, {}, on);
    EXPECT_EQ(read(values, on)[0], 1);
    return 1.0 * (time_on(CLOCK_PROCESS_CPUTIME_ID) - used) / (time_on(CLOCK_MONOTONIC) - start);
  }

  cl_uint wait_with(const std::vector<cl_queue_properties>& properties) const {
    return info<cl_queue_wait_lull>(clGetCommandQueueInfo, queue_with(properties), CL_QUEUE_WAIT_LULL);
  }
};
LULL_ON_EVERY_OPENCL_DEVICE(Queues);

// On NVIDIA's driver the device writes the end of such a kernel, and usually only its low 16 bits.
TEST_P(Queues, LoneKernelsAreSeenToEndPastSixtyFiveThousandCommands) {
  const auto values = buffer({0});
  const auto add = adder();
  set_arguments(add, values, 1);
  constexpr int queued = 65'500;
  constexpr int lone = 100;
  for (int job = 0; job < queued + lone; ++job) {
    run(add, 1);
    ASSERT_EQ(job < queued ? CL_SUCCESS : clFinish(queue), CL_SUCCESS);
  }
  EXPECT_THAT(read(values), ElementsAre(queued + lone));
}

TEST_P(Queues, EachChoosesItsOwnWayOfWaiting) {
  EXPECT_THAT(info<std::string>(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS),
              AllOf(HasSubstr(CL_LULL_QUEUE_WAIT_EXTENSION_NAME), HasSubstr("cl_khr_throttle_hints")));
  EXPECT_EQ(wait_with({CL_QUEUE_THROTTLE_KHR, CL_QUEUE_THROTTLE_HIGH_KHR}), CL_QUEUE_WAIT_SPIN_LULL);
  EXPECT_EQ(wait_with({CL_QUEUE_THROTTLE_KHR, CL_QUEUE_THROTTLE_LOW_KHR, CL_QUEUE_PRIORITY_KHR,
                       CL_QUEUE_PRIORITY_LOW_KHR}),
            CL_QUEUE_WAIT_SLEEP_LULL);
  EXPECT_EQ(wait_with({CL_QUEUE_WAIT_LULL, CL_QUEUE_WAIT_YIELD_LULL, CL_QUEUE_THROTTLE_KHR,
                       CL_QUEUE_THROTTLE_LOW_KHR}),
            CL_QUEUE_WAIT_YIELD_LULL);
  const std::array<cl_queue_properties, 3> wrong{CL_QUEUE_WAIT_LULL, 4, 0};
  EXPECT_EQ(refusal_of(clCreateCommandQueueWithProperties, context, device, wrong.data()), CL_INVALID_VALUE);
}

TEST_P(Queues, OnlyOneThatAsksForItSpins) {
  const double sleeping = cost_of_waiting(queue_with({CL_QUEUE_WAIT_LULL, CL_QUEUE_WAIT_AUTO_LULL}));
  EXPECT_LT(sleeping, 0.1);
  EXPECT_GT(cost_of_waiting(queue_with({CL_QUEUE_WAIT_LULL, CL_QUEUE_WAIT_SPIN_LULL})), 3 * sleeping);
}

TEST_P(Queues, NeitherTheWorkerNorTheDaemonSpinsForAnyKindOfWait) {
  const auto values = buffer({0, 0});
  const auto slow = kernel(slow_source);
  set_arguments(slow, values, 60'000'000);
  ok(wait_for(run(slow, 1)));
  std::vector<pid_t> processes = workers();
  processes.insert(processes.end(), {::getpid(), shared_daemon().pid()});
  const auto used_by_all = [&] {
    std::chrono::nanoseconds used{};
    for (const pid_t process : processes)
      if (clockid_t clock{}; ::clock_getcpuclockid(process, &clock) == 0) used += time_on(clock);
    return used;
  };
  // There the kernel itself takes a core of the worker's.
  const bool is_on_host = info<cl_bool>(clGetDeviceInfo, device, CL_DEVICE_HOST_UNIFIED_MEMORY);

  const std::array<std::function<void(cl_event)>, 4> waits{
      [&](cl_event) { ok(clFinish(queue)); }, [&](cl_event event) { ok(wait_for(event)); },
      [&](cl_event) { read(values); }, [&](cl_event event) { callback_of(event).wait(); }};
  for (const auto& wait : waits) {
    const auto used = used_by_all();
    const auto start = time_on(CLOCK_MONOTONIC);
    wait(run(slow, 1));
    EXPECT_LT(1.0 * (used_by_all() - used) / (time_on(CLOCK_MONOTONIC) - start), is_on_host + 0.25)
        << "wait " << &wait - waits.data();
  }
}

TEST_P(Queues, AFastOneDoesNotWaitForASlowOne) {
  if (info<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_MAX_COMPUTE_UNITS) < 2)
    GTEST_SKIP() << "one compute unit";
  const auto slow_queue = queue_with({});
  const auto slow_values = buffer({0, 0});
  const auto fast_values = buffer({0, 0});
  const auto work = kernel(slow_source);
  set_arguments(work, fast_values, 1);
  ok(wait_for(run(work, 1)));
  EXPECT_EQ(read(fast_values)[0], 1);

  set_arguments(work, slow_values, 500'000'000);
  const auto slow = run(work, 1, {}, slow_queue);
  set_arguments(work, fast_values, 1);
  run(work, 1);
  EXPECT_EQ(read(fast_values)[0], 2);
  EXPECT_GT(status_of(slow), CL_COMPLETE) << "a read waited";
  for (int round = 0; round < 3; ++round) {
    for (int job = 0; job <= 10 * round; ++job) run(work, 1);
    ok(clFinish(queue));
  }
  EXPECT_GT(status_of(slow), CL_COMPLETE) << "a kernel waited";
  EXPECT_THAT(read(buffer({7})), ElementsAre(7));
  EXPECT_GT(status_of(slow), CL_COMPLETE) << "a new buffer waited";
  ok(wait_for(slow));
}

TEST_P(Queues, ALaunchThatOnlyTheDriverCanJudgeRunsOrFailsItsOwnCall) {
  const auto largest = info<std::size_t>(clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  const auto values = buffer(Ints(largest));
  const auto add = adder();
  set_arguments(add, values, 1);
  int accepted = 0;
  for (const std::size_t items : {largest / 4, largest, largest / 4, largest})
    accepted +=
        clEnqueueNDRangeKernel(queue, add, 1, nullptr, &items, &items, 0, nullptr, nullptr) == CL_SUCCESS;
  EXPECT_GE(accepted, 2);
  EXPECT_EQ(read(values)[0], accepted);
}

TEST_P(Queues, ALaunchThatTheDriverRefusesLaterIsReportedOnce) {
  const auto items = info<std::size_t>(clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  const auto values = buffer(Ints(items));
  const auto add = adder();
  set_arguments(add, values, 1);
  int launches = 0;
  for (const bool polls : {false, true}) {
    // So that the refusal comes after all commands have been taken.
    const auto gate = user_event();
    enqueue({gate}, clEnqueueNDRangeKernel, queue, add, 1, nullptr, &items, &items);
    int result = 0;
    const auto last = enqueue({}, clEnqueueReadBuffer, queue, values, CL_FALSE, 0, 4, &result);
    ok(clSetUserEventStatus(gate, CL_COMPLETE));
    ASSERT_TRUE(eventually([&] { return status_of(last) <= CL_COMPLETE; }));
    const cl_int code = polls ? clEnqueueBarrier(queue) : wait_for(last);
    EXPECT_EQ(code, result == ++launches ? CL_SUCCESS : CL_OUT_OF_RESOURCES);
    EXPECT_EQ(clFinish(queue), CL_SUCCESS);
  }
}

TEST_P(Queues, ThreadsShareOneAndMakeTheirOwn) {
  const auto shared_total = buffer({0});
  const auto prototype = adder();
  const auto count = [&] {
    const auto add = create(clCloneKernel, prototype);
    const auto own_queue = queue_with({});
    for (int round = 0; round < 100; ++round) {
      const auto gate = user_event();
      set_arguments(add, shared_total, 1);
      const auto added = run(add, 1, round % 3 ? Events{} : Events{gate});
      const auto own = buffer({round});
      set_arguments(add, own, 1);
      run(add, 1, {added}, own_queue);
      ok(clSetUserEventStatus(gate, CL_COMPLETE));
      EXPECT_THAT(read(own, own_queue), ElementsAre(round + 1));
    }
  };
  {
    std::array<std::jthread, 6> threads;
    for (std::jthread& thread : threads) thread = std::jthread(count);
  }
  EXPECT_THAT(read(shared_total), ElementsAre(600));
}

TEST_P(Queues, TenAlarmsASecondDisturbNothing) {
  static std::atomic<int> alarms;
  static std::atomic<int> on_other_threads;
  alarms = 0;
  struct sigaction action {};  // without SA_RESTART
  action.sa_handler = [](int) { ++(::gettid() == ::getpid() ? alarms : on_other_threads); };
  ::sigaction(SIGALRM, &action, nullptr);
  itimerval timer{{0, 100'000}, {0, 100'000}};
  ::setitimer(ITIMER_REAL, &timer, nullptr);

  EXPECT_NO_THROW(while (alarms < 10) {
    const Bench fresh({device});
    const auto values = fresh.buffer(Ints(1 << 20));
    const auto slow = fresh.kernel(slow_source);
    set_arguments(slow, values, 60'000'000);
    const auto gate = fresh.user_event();
    fresh.run(slow, 1, {gate});
    ok(clSetUserEventStatus(gate, CL_COMPLETE));
    EXPECT_EQ(fresh.read(values)[0], 1);
  });
  timer = {};
  ::setitimer(ITIMER_REAL, &timer, nullptr);
  EXPECT_EQ(on_other_threads, 0);
}

TEST_P(Queues, AllocatingRunningAndReleasingLeavesNothingBehind) {
  const auto add = adder();
  const auto cycle = [&](int rounds) {
    for (int round = 0; round < rounds; ++round) {
      const auto values = create(clCreateBuffer, context, 0, 1 << 16, nullptr);
      const auto gate = user_event();
      set_arguments(add, values, 1);
      run(add, 1, round % 10 ? Events{} : Events{gate});
      ok(clSetUserEventStatus(gate, -1));
      ok(clFinish(queue));
    }
    std::ifstream maps("/proc/self/maps");
    return entries_in("/proc/self/fd") + std::count(std::istreambuf_iterator(maps), {}, '\n');
  };
  const std::size_t settled = cycle(100);
  EXPECT_LE(cycle(10'000), settled + 20);  // another thread may have started
}

TEST_P(Queues, ALostWorkerFailsItsCommandsAndANewContextWorks) {
  const auto values = buffer({0, 0});
  const auto slow = kernel(slow_source);
  set_arguments(slow, values, INT_MAX);
  const auto doomed = run(slow, 1);
  const auto gate = user_event();
  const auto held = run(slow, 1, {gate});
  ASSERT_TRUE(eventually([&] { return status_of(doomed) == CL_RUNNING; }));
  for (const pid_t worker : workers()) ::kill(worker, SIGKILL);
  EXPECT_EQ(wait_for(doomed), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  ok(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(wait_for(held), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_EQ(clFinish(queue), CL_OUT_OF_RESOURCES);

  const Bench fresh({device});
  EXPECT_THAT(fresh.read(fresh.buffer({4})), ElementsAre(4));
}

TEST_P(Queues, TheWorkerIsLetGoWithTheLastContext) {
  EXPECT_FALSE(workers().empty());
  std::atomic<bool> is_gone = false;
  const auto note = [](cl_context, void* flag) { *static_cast<std::atomic<bool>*>(flag) = true; };
  ok(clSetContextDestructorCallback(context, note, &is_gone));
  context.reset();
  EXPECT_FALSE(is_gone);
  queue.reset();
  EXPECT_TRUE(eventually([&] { return is_gone && workers().empty(); }));
}

}  // namespace
}  // namespace lull::test
