// Shares of a device, and block sizes that lull picks.
#include <unistd.h>

#include <csignal>
#include <set>

#include "tests/support/errors.hpp"
#include "tests/support/on_device.hpp"
#include "tests/support/private_daemon.hpp"

namespace lull::test {
namespace {

using testing::Each;

constexpr std::string_view source = R"(
  KERNEL void count(GLOBAL uint* runs, GLOBAL uint* sums, uint turns) {
    const size_t i = get_global_id(1) * get_global_size(0) + get_global_id(0);
    uint sum = sums[i];
    for (uint turn = 0; turn < turns; ++turn) sum = sum * 31 + (sum >> 7) + 1;
    sums[i] = sum;
    runs[i] += 1;
  }
  KERNEL void note_size(GLOBAL uint* changes, GLOBAL uint* sizes, uint turns) {
    const size_t i = get_global_id(0);
    uint sum = i;
    for (uint turn = 0; turn < turns; ++turn) sum = sum * 31 + (sum >> 7) + 1;
    changes[i] += sizes[2 * i] != get_local_size(0);
    sizes[2 * i] = get_local_size(0);
    sizes[2 * i + 1] = sum;
  }
  #ifdef __CUDACC__
  KERNEL void note_unit(uint* units) {
    for (const long long start = clock64(); clock64() - start < 2000;) {}
    asm volatile("mov.u32 %0, %%smid;" : "=r"(units[blockIdx.x]));
  }
  #endif)";

class Tuning : public OnDevice {
 protected:
  // Enough for a search to try several sizes.
  static unsigned repeat(const Client& client, const Kernel& kernel, const Shape& shape, const Memory& one,
                         const Memory& other, unsigned turns) {
    const Queue queue = client.queue({.timed = true});
    unsigned jobs = 0;
    for (JobTimes::Duration worked{}; worked < std::chrono::milliseconds(500) && jobs < 1000; ++jobs)
      worked += queue.submit(kernel, shape, one, other, turns).times().running.value_or(worked.zero());
    return jobs;
  }
  Kernel asking_for_it(std::string_view name) const {
    const std::string folder = prefix() / "share/lull/kernels";
    return gpu()
        .compile(source, {.language = is_cuda() ? Language::cuda : Language::opencl,
                          .options = {"-DLULL_TUNE", "-I" + folder, "-include", "portable.h"}})
        .kernel(name);
  }
  unsigned turns() const { return is_gpu() ? 20000 : 100; }
};
LULL_ON_EVERY_DEVICE(Tuning);

TEST_P(Tuning, EveryItemOfEveryJobRunsOnceWhileSizesAreTried) {
  EXPECT_THAT(compile(source).kernel("count").inspect().why_not_tuned, testing::HasSubstr("-DLULL_TUNE"));
  const Kernel kernel = asking_for_it("count");
  ASSERT_EQ(kernel.inspect().why_not_tuned, "");
  // Blocks of 64 or more along x, or of 16 along y, would reach the spare elements.
  constexpr std::size_t width = 32UL * 9, height = 8UL * 25, items = width * height;
  const auto runs = gpu().buffer<unsigned>(2 * items), sums = gpu().buffer<unsigned>(2 * items);
  const unsigned jobs = repeat(gpu(), kernel, over(width, height), runs, sums, turns());
  EXPECT_THAT(runs.slice(0, items).to_vector(), Each(jobs));
  EXPECT_THAT(runs.slice(items, items).to_vector(), Each(0));
}

TEST_P(Tuning, AKernelThatCanSeeItsBlockKeepsOneSize) {
  const Kernel kernel = asking_for_it("note_size");
  EXPECT_NE(kernel.inspect().why_not_tuned, "");
  constexpr std::size_t items = 1 << 16;
  const auto changes = gpu().buffer<unsigned>(items), sizes = gpu().buffer<unsigned>(2 * items);
  repeat(gpu(), kernel, over(items), changes, sizes, turns());
  EXPECT_THAT(changes.to_vector(), Each(1));
}

class Units : public OnDevice {
 protected:
  struct Share {
    Client client;
    Program program;

    std::uint32_t units() const { return program.kernel("count").device().compute_units; }
  };

  void SetUp() override {
    OnDevice::SetUp();
    if (IsSkipped() || HasFailure()) return;
    all_units = compile(source).kernel("count").device().compute_units;
    if (GetParam() == Target::opencl_gpu) {
      EXPECT_THAT([&] { share(1, "refused"); }, fails_with(ErrorCode::invalid_argument, "cannot be split"));
      GTEST_SKIP() << "NVIDIA's OpenCL makes no sub-devices";
    }
    if (all_units < 2) GTEST_SKIP() << "the device has one compute unit";
  }

  Share share(std::uint32_t units, const std::string& name) const {
    const Client client = another_client({.name = name, .units = units});
    return {client, compile(client, source)};
  }

  static pid_t worker_of(const std::string& name) {
    const Status now = daemon_status();
    for (const Status::Client& client : now.clients)
      if (client.name == name) return client.worker_pid;
    return 0;
  }

  std::uint32_t all_units = 0;
};
LULL_ON_EVERY_DEVICE(Units);

TEST_P(Units, ThoseOfOneClientAreRefusedToOthersUntilItLeaves) {
  const std::uint32_t most = all_units / 2 + 1;
  EXPECT_THAT([&] { share(all_units + 1, "greedy"); },
              fails_with(ErrorCode::invalid_argument, "units to share out"));
  {
    const Share first = share(most, "first");
    EXPECT_GE(first.units(), most);
    EXPECT_THAT([&] { share(most, "second"); },
                fails_with(ErrorCode::out_of_memory, "other clients leave only"));
  }
  EXPECT_GE(share(most, "third").units(), most);
}

TEST_P(Units, TwoSharesKeepTheirSizeAndTheirDataWhenAWorkerIsKilled) {
  const std::array shares{share(1, "one"), share(all_units / 2, "other")};
  ASSERT_EQ(worker_of("one") == worker_of("other"), is_cuda());
  const std::array runs{shares[0].client.buffer<unsigned>(4096), shares[1].client.buffer<unsigned>(4096)};
  for (unsigned round = 1; round <= 2; ++round) {
    for (std::size_t index = 0; index < 2; ++index) {
      const Share& each = shares[index];
      each.program.kernel("count")(grid(64, 64), runs[index], each.client.buffer<unsigned>(4096), 1U);
      EXPECT_THAT(runs[index].to_vector(), Each(round));
    }
    EXPECT_THAT([&] { share(all_units / 2 + 1, "late"); },
                fails_with(ErrorCode::out_of_memory, "leave only"));
    const pid_t worker = worker_of("other");
    ASSERT_GT(worker, 0);
    if (round == 1) ::kill(worker, SIGKILL);
    while (round == 1 && worker_of("other") == worker) ::usleep(1000);
  }
}

TEST_P(Units, OnCudaLoneFusedAndQueuedJobsStayOnTheirOwnMultiprocessors) {
  if (!is_cuda()) GTEST_SKIP() << "only CUDA tells a kernel where it runs";
  constexpr unsigned blocks = 64, jobs = 2000;
  std::set<unsigned> seen;
  for (const Share& each : {share(1, "small"), share(all_units / 4, "large")}) {
    std::set<unsigned> own;
    const Kernel kernel = each.program.kernel("note_unit");
    for (const bool unordered : {false, true}) {
      const auto units = each.client.buffer<unsigned>(std::size_t(jobs) * blocks);
      const Queue queue = each.client.queue({.unordered = unordered});
      for (std::size_t job = 0; job < jobs; ++job)
        queue.submit(kernel, grid(blocks, 256), units.slice(job * blocks, blocks));
      queue.wait();
      for (const unsigned unit : units.to_vector()) own.insert(unit);
    }
    EXPECT_EQ(own.size(), each.units());
    for (const unsigned unit : own) EXPECT_TRUE(seen.insert(unit).second) << unit;
  }
}

}  // namespace
}  // namespace lull::test
