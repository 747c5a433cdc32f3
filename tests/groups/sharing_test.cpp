// What the clients of a group share, and what they do not.
#include <fmt/core.h>

#include "tests/groups/groups.hpp"
#include "tests/support/errors.hpp"

namespace lull::test {
namespace {

using testing::Each;
using testing::ElementsAre;

class Sharing : public InGroup {};
LULL_ON_EVERY_DEVICE(Sharing);

TEST_P(Sharing, OnlyClientsThatNameOneGroupHaveOneWorker) {
  const std::array tenants{join("first"), join("second"), join("stranger", "another"), join("loner", ""),
                           join("other loner", "")};
  EXPECT_EQ(worker_of("first"), worker_of("second"));
  EXPECT_TRUE(serves(worker_of("first"), 2));
  for (const char* name : {"stranger", "loner", "other loner"})
    EXPECT_TRUE(serves(worker_of(name), 1)) << name;
}

// Each client numbers its programs, memory and queues from 1.
TEST_P(Sharing, TheSameIdsMeanEachClientsOwnThings) {
  struct Party {
    Kernel add;
    Queue queue;
    Buffer<unsigned> sums;
  };
  constexpr unsigned jobs = 2000;
  for (const bool unordered : {false, true}) {
    std::vector<Party> parties;
    for (unsigned factor = 1; factor <= 3; ++factor) {
      const Client client = another_client({.group = group()});
      const std::string source = fmt::format(
          "KERNEL void add(GLOBAL uint* sums, uint index) {{ sums[index] += {} * (index + 1); }}", factor);
      parties.push_back({compile(client, source).kernel(), client.queue({.unordered = unordered}),
                         client.buffer<unsigned>(jobs)});
    }
    for (unsigned job = 0; job < jobs; ++job)
      for (const Party& party : parties) party.queue.submit(party.add, grid(1, 1), party.sums, job);
    for (unsigned factor = 1; factor <= parties.size(); ++factor) {
      std::vector<unsigned> expected(jobs);
      for (unsigned job = 0; job < jobs; ++job) expected[job] = factor * (job + 1);
      EXPECT_EQ(parties[factor - 1].sums.to_vector(), expected) << "client " << factor;
    }
  }
}

TEST_P(Sharing, AProgramOutlastsANeighboursCopyOfIt) {
  std::optional<Tenant> first = join("first");
  Chain chain = join("second").chain();
  first->chain().extend(100);
  first.reset();
  ASSERT_TRUE(eventually([worker = worker_of("second")] { return serves(worker, 1); }));
  chain.extend(100);
  EXPECT_TRUE(chain.is_right());
}

TEST_P(Sharing, EachClientHasItsOwnDeviceVariables) {
  if (!is_cuda()) GTEST_SKIP() << "OpenCL 1.2 has no variables that outlast a kernel";
  constexpr std::string_view source = R"(
    __device__ uint total = 100;
    KERNEL void count(uint* seen, uint amount) { *seen = atomicAdd(&total, amount) + amount; })";
  const auto total_after = [](const Kernel& count, unsigned amount) {
    std::array<unsigned, 1> seen{};
    count(grid(1, 1), seen, amount);
    return seen[0];
  };
  const Client client = another_client({.group = group()});
  const Kernel first = compile(client, source).kernel();
  EXPECT_EQ(total_after(first, 1), 101U);
  const Kernel second = compile(another_client({.group = group()}), source).kernel();
  EXPECT_EQ(total_after(second, 20), 120U);
  EXPECT_EQ(total_after(first, 1), 102U);

  // A batch must not get a copy of the variable either.
  constexpr unsigned jobs = 5000;
  const auto seen = client.buffer<unsigned>(jobs);
  const Queue queue = client.queue({.unordered = true});
  for (unsigned round = 1; round <= 40; ++round) {
    for (unsigned job = 0; job < jobs; ++job) queue.submit(first, grid(1, 1), seen.slice(job, 1), 1);
    queue.wait();
    ASSERT_EQ(total_after(first, 0), 102 + round * jobs);
  }
  EXPECT_EQ(total_after(second, 0), 120U);
}

TEST_P(Sharing, AnOverrunFaultsAndDoesNotReachANeighboursData) {
  if (!is_cuda()) GTEST_SKIP() << "only CUDA lets lull choose addresses";
  constexpr long mebibyte = (1 << 20) / sizeof(unsigned);
  for (const long index : {3 * mebibyte, -mebibyte, 40 * mebibyte, -40 * mebibyte}) {
    // With no gaps, the neighbour's memory would lie on both sides. A fault ends the group's worker.
    const std::string name = fmt::format("{}{}", group(), index);
    const Tenant neighbour = join("neighbour", name);
    const Tenant culprit = join("culprit", name);
    const auto before = neighbour.client.to_device(std::vector(64 * mebibyte, 7U));
    const auto own = culprit.client.buffer<unsigned>(2 * mebibyte);
    const auto after = neighbour.client.to_device(std::vector(64 * mebibyte, 7U));
    const Kernel store = culprit.program.kernel("store");
    store(grid(1, 1), own, 2 * mebibyte - 1);
    EXPECT_THAT([&] { store(grid(1, 1), own, index); }, fails_with(ErrorCode::interrupted, "kernel crashed"))
        << index;

    for (const auto& buffer : {before, after})
      EXPECT_EQ(std::ranges::count(buffer.to_vector(), 7U), 64 * mebibyte);
  }
}

TEST_P(Sharing, NewMemoryShowsNothingOfANeighbourThatHasLeft) {
  constexpr std::size_t count = 1 << 20;
  const Tenant stayer = join("stayer");
  {
    const Tenant visitor = join("visitor");
    EXPECT_THAT(visitor.client.to_device(std::vector(count, 7U)).slice(count - 1, 1).to_vector(),
                ElementsAre(7));
  }
  ASSERT_TRUE(eventually([worker = worker_of("stayer")] { return serves(worker, 1); }));
  EXPECT_THAT(stayer.client.buffer<unsigned>(count).to_vector(), Each(0U));
}

}  // namespace
}  // namespace lull::test
