// Failures leave nothing behind.
#include <unistd.h>

#include "tests/groups/footprint.hpp"
#include "tests/recovery/recovery.hpp"

namespace lull::test {
namespace {

class Resources : public Recovery {};
LULL_ON_EVERY_DEVICE(Resources);

TEST_P(Resources, ReturnToWhereTheyBeganThoughSomeJobsFail) {
  const Survivor tenant = survivor();
  unsigned failures = 0;
  const auto churn = [&](unsigned rounds) {
    for (unsigned round = 0; round < rounds; ++round) {
      const Queue queue = tenant.client.queue();
      const auto on_device = tenant.client.buffer<unsigned>(1 + round % 60);
      const auto on_host = tenant.client.host_array<unsigned>(1 + round % 50);
      if (round % 1000 == 1) {
        failures += testing::Value([&] { tenant.crash(queue, on_device).wait(); }, fails_with(interrupted));
      } else {
        tenant.advance(queue, on_device, round);
        tenant.advance(queue, on_host, round).wait();
        ASSERT_EQ(on_host[0], round);
        queue.wait();
      }
    }
  };
  churn(1000);
  const Footprint before = footprint_of(::getpid());
  churn(9000);
  const Footprint after = footprint_of(::getpid());
  EXPECT_EQ(failures, 10U);
  EXPECT_EQ(after.descriptors, before.descriptors);
  EXPECT_EQ(after.threads, before.threads);
  EXPECT_EQ(after.shared_kib, before.shared_kib);
}

TEST_P(Resources, ThatOneClientFreesCanServeAnotherThatWasRefused) {
  const std::size_t piece = std::size_t(is_gpu() ? 8 : 1) << 30;
  const std::array clients{another_client(), another_client()};
  std::array<std::vector<Buffer<char>>, 2> pieces;
  const auto allocates = [&](std::size_t client) {
    return !testing::Value([&] { pieces[client].push_back(clients[client].buffer<char>(piece)); },
                           fails_with(ErrorCode::out_of_memory, "memory"));
  };
  for (bool has_room = true; has_room && !HasFailure();) {
    ASSERT_LT(pieces[0].size() + pieces[1].size(), 4096U);
    has_room = allocates(0);
    has_room |= allocates(1);
  }
  // A GPU's memory is shared, and on a CPU each client has a limit of its own.
  pieces[is_gpu() ? 0 : 1].clear();
  EXPECT_TRUE(eventually([&] { return allocates(1); }));
}

}  // namespace
}  // namespace lull::test
