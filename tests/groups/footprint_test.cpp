// Clients and workers hold no more after much work than after a little.
#include "tests/groups/footprint.hpp"

#include <unistd.h>

#include <algorithm>

#include "tests/groups/groups.hpp"

namespace lull::test {
namespace {

class Footprints : public InGroup {
 protected:
  // Caches fill and threads start at moments of their own, but a leak shows in every round. So the median
  // counts.
  static void expect_no_growth(pid_t worker, const std::function<void()>& round) {
    constexpr std::size_t rounds = 7;
    constexpr long tolerated_kib = 64;
    const std::array processes{std::pair("client", ::getpid()), std::pair("worker", worker),
                               std::pair("daemon", shared_daemon().pid())};
    std::array<std::vector<Footprint>, processes.size()> histories;
    for (std::size_t done = 0; done <= rounds && !HasFailure(); ++done) {
      round();
      for (std::size_t i = 0; i < processes.size(); ++i)
        histories[i].push_back(footprint_of(processes[i].second));
    }
    if (HasFailure()) return;

    for (std::size_t i = 0; i < processes.size(); ++i) {
      SCOPED_TRACE(processes[i].first);
      const auto growth = [&](long Footprint::*figure) {
        std::array<long, rounds> steps{};
        for (std::size_t step = 0; step < rounds; ++step)
          steps[step] = histories[i][step + 1].*figure - histories[i][step].*figure;
        std::ranges::sort(steps);
        return steps[rounds / 2];
      };
      // Each round leaks many of a thing or none, so one or two are what is still being closed.
      EXPECT_LE(growth(&Footprint::descriptors), 2);
      EXPECT_LE(growth(&Footprint::threads), 2);
      EXPECT_LE(growth(&Footprint::shared_kib), 0);
      if (is_sanitized) continue;
      EXPECT_LE(growth(&Footprint::mappings), 4);
      EXPECT_LE(growth(&Footprint::private_kib), tolerated_kib);
    }
  }
};
LULL_ON_EVERY_DEVICE(Footprints);

TEST_P(Footprints, StayFlatOverManyJobs) {
  constexpr unsigned jobs = 20'000;
  const Tenant tenant = join("tenant");
  const Kernel advance = tenant.program.kernel("advance");
  Chain chain = tenant.chain();
  const Queue unordered = tenant.client.queue({.unordered = true});
  // As far apart as OpenCL's sub-buffers.
  constexpr unsigned stride = 128;
  constexpr unsigned slices = 2000;
  const auto words = tenant.client.buffer<unsigned>(slices * stride);
  unsigned salt = 0;
  unsigned expected = 0;
  expect_no_growth(worker_of("tenant"), [&] {
    chain.extend(jobs);
    for (unsigned job = 0; job < jobs; ++job) {
      if (job % slices == 0) unordered.wait();
      unordered.submit(advance, grid(1, 1), words.slice(job % slices * stride, 1), ++salt);
      if (job % slices == 0) expected = expected * 31 + salt;
    }
    ASSERT_TRUE(chain.is_right());
    ASSERT_EQ(words.slice(0, 1).to_vector()[0], expected);
    unordered.wait();
  });
}

TEST_P(Footprints, StayFlatOverRoundsOfAllocatingRunningAndReleasing) {
  const Tenant tenant = join("tenant");
  const Kernel advance = tenant.program.kernel("advance");
  expect_no_growth(worker_of("tenant"), [&] {
    for (unsigned job = 0; job < 1000; ++job) {
      const Queue queue = tenant.client.queue({.unordered = job % 2 == 0});
      const auto on_host = tenant.client.host_array<unsigned>(1 + job % 700);
      // Both the buffer and its job are dropped at once.
      queue.submit(advance, grid(1, 1), tenant.client.buffer<unsigned>(1 + job * 37 % 5000), job);
      if (job % 10 == 0) {
        EXPECT_THROW(queue.submit(advance, grid(1, 1 << 20), on_host, job), Error);
      }
      queue.submit(advance, grid(1, 1), on_host, job);
      queue.wait();
      ASSERT_EQ(on_host[0], job);
    }
  });
}

TEST_P(Footprints, StayFlatWhileClientsComeAndGo) {
  const Tenant stayer = join("stayer");
  const pid_t worker = worker_of("stayer");
  const std::set<std::string> at_first = memfds_of(worker);
  expect_no_growth(worker, [&] {
    for (unsigned visit = 0; visit < 15; ++visit) {
      Chain chain = join("visitor").chain(visit);
      chain.extend(100);
      ASSERT_TRUE(chain.is_right());
      // It leaves with jobs in its queue.
      chain.extend(100);
    }
    ASSERT_TRUE(eventually([&] { return std::ranges::includes(at_first, memfds_of(worker)); }));
  });
}

}  // namespace
}  // namespace lull::test
