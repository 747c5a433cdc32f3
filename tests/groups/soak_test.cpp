// LULL_SOAK_SECONDS says how long this runs.
#include <fmt/core.h>
#include <gtest/gtest.h>
#include <sys/resource.h>

#include <cstdlib>
#include <lull/lull.hpp>
#include <map>
#include <thread>

#include "proto/clock.hpp"
#include "tests/groups/footprint.hpp"
#include "tests/support/private_daemon.hpp"

namespace lull::test {
namespace {

constexpr std::size_t crowd_size = is_sanitized ? 100 : 1000;

class Member {
 public:
  explicit Member(const std::string& group) : client_(connect({.device = "cpu", .group = group})) {}

  void work() {
    const auto amount = client_.to_device(std::vector{3U});
    add_(over(1), total_, amount);
    EXPECT_EQ(total_.to_vector()[0], expected_ += 3);
  }

 private:
  Client client_;
  Kernel add_ =
      client_.compile("kernel void add(global uint* sum, global const uint* x) { *sum += *x; }").kernel();
  Buffer<unsigned> total_ = client_.buffer<unsigned>(1);
  unsigned expected_ = 0;
};

class Soak : public testing::Test {
 protected:
  using Footprints = std::map<std::string, Footprint>;

  void SetUp() override {
    rlimit files{};
    ::getrlimit(RLIMIT_NOFILE, &files);
    if (files.rlim_max < 10 * crowd_size) GTEST_SKIP() << "only " << files.rlim_max << " files may be open";
    files.rlim_cur = files.rlim_max;
    ::setrlimit(RLIMIT_NOFILE, &files);
    while (crowd_.size() < crowd_size) crowd_.emplace_back(group_of(crowd_.size()))->work();
  }

  static std::string group_of(std::size_t seat) { return fmt::format("group {}", seat % 2); }

  // Everybody works in turn. Now and then one is replaced, or a client with a worker of its own visits.
  void run_for(Duration time) {
    for (const TimePoint end = Clock::now() + time; Clock::now() < end && !HasFailure(); ++steps_) {
      const std::size_t seat = steps_ % crowd_size;
      if (steps_ % 7 == 0) crowd_[seat].emplace(group_of(seat));
      if (steps_ % 100 == 0) Member("").work();
      crowd_[seat]->work();
      std::this_thread::sleep_for(10ms);
    }
  }

  Footprints measure() const {
    EXPECT_TRUE(eventually([] { return daemon_status().clients.size() == crowd_size; }));
    Footprints footprints{{"daemon", footprint_of(daemon_.pid())}};
    for (const Status::Worker& worker : daemon_status().workers)
      if (worker.clients) footprints[worker.group] = footprint_of(worker.pid);
    return footprints;
  }

  void print(const Footprints& footprints) const {
    for (const auto& [name, each] : footprints)
      fmt::print("step {:6}, {:8} {:7} KiB, {:4} descriptors, {:4} threads, {:5} mappings\n", steps_,
                 name + ':', each.private_kib, each.descriptors, each.threads, each.mappings);
    std::fflush(stdout);
  }

 private:
  PrivateDaemon daemon_;
  std::vector<std::optional<Member>> crowd_;
  std::size_t steps_ = 0;
};

TEST_F(Soak, AThousandClientsLeaveMemoryAndDescriptorsFlat) {
  const char* seconds = std::getenv("LULL_SOAK_SECONDS");
  const Duration quarter = (seconds ? std::stoi(seconds) : 4) * 250ms;
  run_for(quarter);
  const Footprints settled = measure();
  print(settled);
  for (int quarters = 1; quarters < 4; ++quarters) {
    run_for(quarter);
    print(measure());
  }

  EXPECT_EQ(daemon_status().worker_restarts, 0);
  for (const auto& [name, last] : measure()) {
    SCOPED_TRACE(name);
    const Footprint& first = settled.at(name);
    // The slack is for what is still being closed.
    EXPECT_LE(last.descriptors, first.descriptors + 8);
    if (is_sanitized) continue;
    EXPECT_LE(last.private_kib, first.private_kib + first.private_kib / 20 + 256);
  }
}

}  // namespace
}  // namespace lull::test
