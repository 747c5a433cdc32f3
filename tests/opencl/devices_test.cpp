#include <CL/cl_icd.h>

#include <deque>
#include <random>
#include <thread>

#include "tests/opencl/driver.hpp"

namespace lull::test {
namespace {

using testing::Each;
using testing::HasSubstr;
using testing::Not;

class Queries : public OnOpenCl {};
LULL_ON_EVERY_OPENCL_DEVICE(Queries);

TEST_P(Queries, WhatIsNotForwardedIsNeitherAdvertisedNorFatal) {
  const auto extensions = info<std::string>(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS);
  for (const char* part : {"gl_sharing", "command_buffer", "spir", "content_size", "semaphore"})
    EXPECT_THAT(extensions, Not(HasSubstr(part)));
  EXPECT_THAT(extensions, HasSubstr("cl_khr_byte_addressable_store"));
  EXPECT_EQ(info<cl_bitfield>(clGetDeviceInfo, device, CL_DEVICE_EXECUTION_CAPABILITIES), CL_EXEC_KERNEL);
  cl_device_svm_capabilities svm = 0;
  clGetDeviceInfo(device, CL_DEVICE_SVM_CAPABILITIES, sizeof svm, &svm, nullptr);
  EXPECT_EQ(svm, 0);

  EXPECT_EQ(clSVMAlloc(context, CL_MEM_READ_WRITE, 64, 0), nullptr);
  EXPECT_EQ(refusal_of(clCreatePipe, context, 0, 4, 4, nullptr), CL_INVALID_OPERATION);
  EXPECT_EQ(refusal_of(clCreateFromGLBuffer, context, 0, 1), CL_INVALID_OPERATION);
}

TEST_P(Queries, TheDriversVersionKeepsCachesOfBinariesApart) {
  EXPECT_THAT(info<std::string>(clGetDeviceInfo, device, CL_DRIVER_VERSION),
              testing::EndsWith(" (lull " LULL_VERSION ")"));
}

TEST_P(Queries, AnIdentifierThatIsNotValidHoldsNoStrayBytes) {
  std::array<cl_uchar, CL_LUID_SIZE_KHR> identifier{};
  if (clGetDeviceInfo(device, CL_DEVICE_LUID_KHR, identifier.size(), identifier.data(), nullptr) !=
      CL_SUCCESS)
    GTEST_SKIP() << "the driver has no such query";
  EXPECT_THAT(identifier, Each(0));
}

TEST_P(Queries, EverySlotOfTheDispatchTableIsFilled) {
  const auto& table = **reinterpret_cast<const cl_icd_dispatch* const*>(device);
  const auto* const slots = reinterpret_cast<void* const*>(&table);
  constexpr int for_windows = 16;
  EXPECT_EQ(std::count(slots, slots + sizeof table / sizeof(void*), nullptr), for_windows);
}

TEST_P(Queries, TheContextsCallbackGetsTheReasonForAnError) {
  std::string heard;
  const auto listen = [](const char* text, const void*, size_t, void* data) {
    *static_cast<std::string*>(data) = text;
  };
  auto listening = create(clCreateContext, nullptr, 1, &device, +listen, &heard);
  refusal_of(clCreateBuffer, listening, 0, 0, nullptr);
  EXPECT_THAT(heard, testing::StartsWith("clCreateBuffer: CL_INVALID_BUFFER_SIZE: 0 bytes"));

  const auto survivor = create(clCreateUserEvent, listening);
  listening.reset();
  heard.clear();
  EXPECT_EQ(clSetUserEventStatus(survivor, CL_RUNNING), CL_INVALID_VALUE);
  EXPECT_EQ(heard, "");
}

TEST_P(Queries, AHandleOfAnotherKindIsRefused) {
  EXPECT_EQ(clFinish(reinterpret_cast<cl_command_queue>(context.get())), CL_INVALID_COMMAND_QUEUE);
  EXPECT_EQ(clRetainMemObject(reinterpret_cast<cl_mem>(queue.get())), CL_INVALID_MEM_OBJECT);
}

// With the next device of the same platform, or else with two parts of this one.
class SeveralDevices : public OnOpenCl {
 protected:
  void SetUp() override {
    const auto platform_of = [](cl_device_id one) {
      return info<cl_platform_id>(clGetDeviceInfo, one, CL_DEVICE_PLATFORM);
    };
    std::vector<cl_device_id> pair{device, all_devices().at((GetParam() + 1) % all_devices().size())};
    if (pair[0] == pair[1] || platform_of(pair[0]) != platform_of(pair[1])) {
      if (info<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_PARTITION_MAX_SUB_DEVICES) < 2)
        GTEST_SKIP() << "the platform has no second device, and this one cannot be partitioned";
      const std::array<cl_device_partition_property, 5> counts{CL_DEVICE_PARTITION_BY_COUNTS, 1, 1, 0, 0};
      ok(clCreateSubDevices(device, counts.data(), 2, pair.data(), nullptr));
      for (cl_device_id part : pair) parts.emplace_back(part);
    }
    both = std::make_unique<Bench>(pair);
    second = create(clCreateCommandQueue, both->context, pair[1], 0);
  }

  std::vector<Owned<cl_device_id>> parts;
  std::unique_ptr<Bench> both;
  Owned<cl_command_queue> second;
};
LULL_ON_EVERY_OPENCL_DEVICE(SeveralDevices);

TEST_P(SeveralDevices, ASubDeviceKnowsItsParentAndItsShare) {
  if (parts.empty()) GTEST_SKIP() << "the platform has whole devices to spare";
  EXPECT_EQ(info<cl_device_id>(clGetDeviceInfo, parts[1], CL_DEVICE_PARENT_DEVICE), device);
  EXPECT_EQ(info<cl_uint>(clGetDeviceInfo, parts[1], CL_DEVICE_MAX_COMPUTE_UNITS), 1);
  EXPECT_EQ(refusal_of(clCreateCommandQueue, both->context, device, 0), CL_INVALID_DEVICE);
}

TEST_P(SeveralDevices, ABufferFollowsItsCommands) {
  const auto values = both->buffer(counting(100));
  const auto add = both->adder();
  set_arguments(add, values, 1);
  auto last = both->run(add, 100);
  for (int step = 1; step < 20; ++step) last = both->run(add, 100, {last}, step % 2 ? second : both->queue);
  ok(wait_for(last));
  EXPECT_EQ(both->read(values), counting(100, 20));
}

TEST_P(SeveralDevices, AKernelMayCastAwayConst) {
  const auto value = both->buffer({1});
  const auto overwrite = both->kernel("kernel void k(global const int* value) { *(global int*)value = 2; }");
  set_arguments(overwrite, value);
  EXPECT_EQ(both->read(value, second), Ints{1});
  ok(wait_for(both->run(overwrite, 1)));
  EXPECT_EQ(both->read(value, second), Ints{2});
}

TEST_P(SeveralDevices, MemoryThatALaterCommandCannotGetFailsTheNextWait) {
  const std::size_t bytes = info<cl_ulong>(clGetDeviceInfo, device, CL_DEVICE_MAX_MEM_ALLOC_SIZE) + 1;
  const Owned huge(clCreateBuffer(both->context, 0, bytes, nullptr, nullptr));
  if (!huge) GTEST_SKIP() << "such a buffer is refused at once";
  const auto gate = both->user_event();
  const auto filled = enqueue({gate}, clEnqueueFillBuffer, second, huge, &bytes, 1, 0, 1);
  ok(clSetUserEventStatus(gate, CL_COMPLETE));
  const cl_int code = clFinish(second);
  EXPECT_EQ(code, status_of(filled) < 0 ? CL_OUT_OF_RESOURCES : CL_SUCCESS);
}

TEST_P(SeveralDevices, EachWritesItsOwnPartOfABufferAtOnce) {
  const auto whole = both->buffer(Ints(2048));
  const auto add = both->adder();
  const std::array<cl_command_queue, 2> queues{both->queue, second};
  for (std::size_t round = 0; round < 20; ++round) {
    const cl_buffer_region half{round % 2 * 4096, 4096};
    const auto part = create(clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &half);
    set_arguments(add, part, 1);
    both->run(add, 1024, {}, queues.at(round % 2));
  }
  ok(clFinish(second));
  EXPECT_THAT(both->read(whole), Each(10));
}

// One buffer's commands, each behind the last, on queues that are drawn by lot.
void run_random_chain(const Bench& bench, const std::vector<cl_command_queue>& queues, unsigned seed) {
  constexpr std::size_t count = 64;
  constexpr std::size_t bytes = count * sizeof(int);
  std::minstd_rand dice(seed);
  const auto values = bench.buffer(Ints(count));
  const auto add = bench.adder();
  set_arguments(add, values, 1);
  int expected = 0;
  std::deque<std::pair<int, Ints>> on_host;
  Owned<cl_event> gate;
  Owned<cl_event> last = bench.user_event();
  ok(clSetUserEventStatus(last, CL_COMPLETE));

  for (int step = 0; step < 500; ++step) {
    cl_command_queue queue = queues[dice() % queues.size()];
    const unsigned choice = dice() % 8;
    if (choice == 0) {
      expected = step;
      last = enqueue({last}, clEnqueueWriteBuffer, queue, values, CL_FALSE, 0, bytes,
                     on_host.emplace_back(step, Ints(count, step)).second.data());
    } else if (choice == 1) {
      last = enqueue({last}, clEnqueueReadBuffer, queue, values, CL_FALSE, 0, bytes,
                     on_host.emplace_back(expected, Ints(count, -1)).second.data());
    } else if (choice == 2 && !gate) {
      gate = bench.user_event();
      last = enqueue({last, gate}, clEnqueueBarrierWithWaitList, queue);
    } else if (choice <= 4 && gate) {
      ok(clSetUserEventStatus(std::exchange(gate, Owned<cl_event>()), CL_COMPLETE));
    } else if (choice == 3) {
      ok(wait_for(last));
    } else {
      ++expected;
      last = bench.run(add, count, {last}, queue);
    }
  }
  if (gate) ok(clSetUserEventStatus(gate, CL_COMPLETE));
  ok(wait_for(last));
  on_host.emplace_back(expected, bench.read(values));
  for (const auto& [value, copy] : on_host) EXPECT_THAT(copy, Each(value)) << "seed " << seed;
}

TEST_P(SeveralDevices, RandomChainsOfSeveralThreadsKeepTheirOrder) {
  const auto unordered = both->queue_with(
      {CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE});
  const auto own = queue_with({});
  std::vector<std::jthread> threads;
  for (unsigned seed = 1; seed <= 3; ++seed) {
    threads.emplace_back([&, seed] { run_random_chain(*both, {both->queue, second, unordered}, seed); });
    threads.emplace_back([&, seed] { run_random_chain(*this, {queue, own}, seed); });
  }
}

TEST_P(SeveralDevices, WhatIsMappedOnOneCanBeUnmappedOnAnother) {
  const auto values = both->buffer({1, 2});
  auto* const mapped = static_cast<int*>(
      clEnqueueMapBuffer(both->queue, values, CL_TRUE, CL_MAP_WRITE, 0, 8, 0, nullptr, nullptr, nullptr));
  ASSERT_NE(mapped, nullptr);
  mapped[1] = 5;
  ok(wait_for(enqueue({}, clEnqueueUnmapMemObject, second, values, mapped)));
  EXPECT_EQ(both->read(values), (Ints{1, 5}));
}

}  // namespace
}  // namespace lull::test
