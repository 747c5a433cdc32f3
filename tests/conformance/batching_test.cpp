#include <bit>
#include <future>

#include "tests/conformance/conformance.hpp"

namespace lull::test {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view source = R"(
KERNEL void scramble(GLOBAL uint* value, uint salt) { value[0] = value[0] * 31 + salt; }
KERNEL void twist(uint salt, GLOBAL uint* value) { if (get_global_id(0) == 70) value[0] = (value[0] << 3) ^ (value[0] >> 29) ^ salt; }

// Notes whether it saw the other job's flag, and gives up in the end.
KERNEL void meet(volatile GLOBAL uint* flags, uint own, uint turns) {
  flags[own] = 1;
  for (uint turn = 0; turn < turns && !flags[1 - own]; ++turn) {}
  flags[2 + own] = flags[1 - own];
})";

std::uint32_t scrambled(std::uint32_t value, std::uint32_t salt) { return value * 31 + salt; }
std::uint32_t twisted(std::uint32_t value, std::uint32_t salt) { return std::rotl(value, 3) ^ salt; }

class Batching : public OnDevice {
 protected:
  // A worker batches what it has learned is short, some of it after a compile in the background. So `round`
  // is repeated until `count` has risen; on other devices than CUDA's, a few times.
  void repeat_until_batched(std::uint64_t JobCounts::*count, const std::function<void()>& round) const {
    const std::uint64_t before = daemon_status().totals.*count;
    const auto has_risen = [&] { return daemon_status().totals.*count > before; };
    const auto end = std::chrono::steady_clock::now() + 30s;
    while (is_cuda() && !has_risen() && !HasFailure() && std::chrono::steady_clock::now() < end) round();
    for (int more = 0; more < 3; ++more) round();
    EXPECT_EQ(has_risen(), is_cuda());
  }
};
LULL_ON_EVERY_DEVICE(Batching);

TEST_P(Batching, IndependentJobsOfSeveralKernelsEachRunOnce) {
  constexpr std::uint32_t jobs = 3000;
  constexpr std::size_t stride = 128;
  const Program program = compile(source);
  const Kernel scramble = program.kernel("scramble");
  const Kernel twist = program.kernel("twist");
  const auto values = gpu().buffer<std::uint32_t>(jobs * stride);
  const Queue queue = gpu().queue({.unordered = true});
  std::vector<std::uint32_t> expected(values.size());
  repeat_until_batched(&JobCounts::fused_jobs, [&] {
    for (std::uint32_t job = 0; job < jobs; ++job) {
      const auto value = values.slice(job * stride, 1);
      job % 3 ? queue.submit(scramble, over(1), value, job) : queue.submit(twist, grid(3, 32), job, value);
      expected[job * stride] = (job % 3 ? scrambled : twisted)(expected[job * stride], job);
    }
    ASSERT_EQ(values.to_vector(), expected);
  });
}

TEST_P(Batching, AChainOfSeveralKernelsKeepsItsOrderAcrossReloads) {
  for (std::uint32_t period = 2; period < 5; ++period) {
    const Program program = compile(source);
    const Kernel scramble = program.kernel("scramble");
    const Kernel twist = program.kernel("twist");
    const auto value = gpu().buffer<std::uint32_t>(1);
    const Queue queue = gpu().queue();
    std::uint32_t expected = 0;
    repeat_until_batched(&JobCounts::chained_jobs, [&] {
      for (std::uint32_t job = 0; job < 1500; ++job) {
        job % period ? queue.submit(scramble, over(1), value, job)
                     : queue.submit(twist, grid(3, 32), job, value);
        expected = (job % period ? scrambled : twisted)(expected, job);
      }
      ASSERT_EQ(value.to_vector()[0], expected);
    });
  }
}

TEST_P(Batching, BriefJobsOfAGroupKeepTheirOrderWithWhatFollows) {
  const auto member = [&](const Client& client, const Kernel& scramble, std::uint32_t salt) {
    const auto value = client.buffer<std::uint32_t>(1);
    const Queue queue = client.queue();
    const Queue other = client.queue();
    std::uint32_t expected = 0;
    for (std::uint32_t turn = 1; turn <= 500; ++turn) {
      Job job = queue.submit(scramble, over(1), value, salt + turn);
      expected = scrambled(expected, salt + turn);
      if (turn % 100 == 0) {
        job = (turn % 200 ? queue : other).submit(scramble, over(1), value, salt);
        expected = scrambled(expected, salt);
      }
      job.wait();
    }
    EXPECT_EQ(value.to_vector()[0], expected);
  };
  std::vector<std::pair<Client, Kernel>> members;
  while (members.size() < 8) {
    const Client client = another_client({.group = "convoy"});
    members.emplace_back(client, compile(client, source).kernel("scramble"));
  }
  repeat_until_batched(&JobCounts::fused_jobs, [&] {
    std::vector<std::future<void>> running;
    running.reserve(members.size());
    for (const auto& each : members)
      running.push_back(
          std::async(std::launch::async, member, each.first, each.second, 1000 * running.size()));
    for (std::future<void>& each : running) each.get();
  });
}

TEST_P(Batching, SmallIndependentJobsRunSideBySide) {
  if (GetParam() == Target::opencl_gpu) GTEST_SKIP() << "NVIDIA's OpenCL orders kernels that share a buffer";
  const Kernel meet = compile(source).kernel("meet");
  if (meet.device().compute_units < 2) GTEST_SKIP() << "the device runs one thing at a time";
  const auto flags = gpu().buffer<std::uint32_t>(4);
  const Queue queue = gpu().queue({.unordered = true});
  for (const std::uint32_t own : {0, 1})
    queue.submit(meet, over(1), flags, own, is_gpu() ? 10'000'000U : 4'000'000'000U);
  EXPECT_THAT(flags.to_vector(), testing::Each(1));
}

TEST_P(Batching, AnUnorderedQueueKeepsTimesOnlyIfItIsTimed) {
  const Kernel scramble = compile(source).kernel("scramble");
  const auto value = gpu().buffer<std::uint32_t>(1);
  const auto times = [&](bool timed) {
    return gpu().queue({.unordered = true, .timed = timed}).submit(scramble, over(1), value, 1).times();
  };
  EXPECT_TRUE(times(true).running);
  EXPECT_THAT([&] { times(false); }, fails_with(ErrorCode::invalid_argument, "timed"));
}

}  // namespace
}  // namespace lull::test
