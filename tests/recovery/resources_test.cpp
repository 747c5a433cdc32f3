// Failures leave nothing behind.
#include <sys/resource.h>
#include <unistd.h>

#include "proto/limits.hpp"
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

// Runs the task while this process can open nothing. Returns what it throws.
Error failure_without_descriptors(const std::function<void()>& task) {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  const rlimit none{0, limit.rlim_max};
  ::setrlimit(RLIMIT_NOFILE, &none);
  Error failure(ErrorCode::internal, "none");
  try {
    task();
  } catch (const Error& error) {
    failure = error;
  }
  ::setrlimit(RLIMIT_NOFILE, &limit);
  return failure;
}

TEST_P(Resources, RunningOutOfDescriptorsRefusesOneAllocation) {
  LULL_SKIP_UNLESS_BUFFERS_ARE_KEPT();
  const Survivor tenant = survivor();
  const auto kept = tenant.client.to_device(Words(10, 7));
  EXPECT_THAT([&] { throw failure_without_descriptors([&] { tenant.client.buffer<unsigned>(16 << 20); }); },
              fails_with(ErrorCode::out_of_memory, "many", "files"));
  EXPECT_THAT(kept.to_vector(), Each(7));
  EXPECT_THAT(tenant.client.buffer<unsigned>(16 << 20).slice(0, 10).to_vector(), Each(0));
}

TEST_P(Resources, AQueueThatCannotBeOpenedDoesNotCountAgainstTheLimit) {
  const Survivor tenant = survivor();
  const Queue queue = tenant.client.queue();
  const auto value = tenant.client.host_array<unsigned>(1);
  for (unsigned attempt = 0; attempt <= max_queues; ++attempt)
    ASSERT_THAT(failure_without_descriptors([&] { tenant.advance(queue, value, 1); }).what(),
                testing::HasSubstr("files"));
  tenant.advance(queue, value, 2).wait();
  EXPECT_EQ(value[0], 2U);
}

TEST_P(Resources, OfASessionThatTheNextWorkerRefusesAreFreedAndTheClientGoesOn) {
  const Scratch folder;
  const auto settings = folder.write("settings.toml", "");
  PrivateDaemon daemon({"--config", settings});
  const auto restart_with = [&](std::string_view text) {
    daemon.end(SIGKILL);
    folder.write("settings.toml", text);
    daemon.start();
  };
  const Survivor tenant = survivor();
  const Queue queue = tenant.client.queue();
  const auto values = tenant.client.host_array<unsigned>(1 << 20);
  tenant.advance(queue, values, 1).wait();
  const long descriptors = footprint_of(::getpid()).descriptors;
  tenant.stop_worker();
  Job job = tenant.advance(queue, values, 2);

  restart_with("limits.pinned_mib = 1");
  const auto is_lost = fails_with(ErrorCode::device_lost, "could not take over", "pinned_mib");
  EXPECT_THAT([&] { job.wait(); }, is_lost);
  EXPECT_THAT([&] { tenant.advance(queue, values, 2); }, is_lost);
  EXPECT_THAT([&] { values.wait(); }, is_lost);
  values.wait();
  // Two sockets, the worker's process and a ring.
  EXPECT_TRUE(eventually([&] { return footprint_of(::getpid()).descriptors <= descriptors - 4; }));

  restart_with("");
  const Survivor anew(tenant.client, compile(tenant.client, recovery_source), "");
  anew.advance(queue, values, 3).wait();
  EXPECT_THAT(words_of(values), Each(stepped(1, 3)));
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
