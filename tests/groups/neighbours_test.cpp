// Whatever one client of a group does, short of a faulting kernel, the others go on.
#include <fmt/core.h>
#include <pthread.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <fstream>

#include "tests/groups/footprint.hpp"
#include "tests/groups/groups.hpp"

namespace lull::test {
namespace {

using namespace std::chrono_literals;

class Neighbours : public InGroup {
 protected:
  static void kill_in_mid_kernel(Member& member, pid_t worker) {
    const std::uint64_t launches = counts_of(worker).launches;
    member.go_on();
    ASSERT_TRUE(eventually([&] { return counts_of(worker).launches > launches; }));
    member.kill();
  }
};
LULL_ON_EVERY_DEVICE(Neighbours);

bool maps_any_of(pid_t process, const std::set<std::string>& memfds) {
  return std::ranges::any_of(memfds_of(process),
                             [&](const std::string& each) { return memfds.contains(each); });
}

TEST_P(Neighbours, OutliveAClientThatIsKilledInMidKernel) {
  const Tenant survivor = join("survivor");
  const pid_t worker = worker_of("survivor");
  Member victim = start_member(survivor, "victim", Member::Task::dawdle);
  ASSERT_EQ(worker_of("victim"), worker);
  const std::set<std::string> its_memory = memfds_of(victim.pid(), "lull-host");
  kill_in_mid_kernel(victim, worker);

  const Streamer streamer(survivor);
  Chain newcomers = join("newcomer").chain(5);
  newcomers.extend(1000);
  EXPECT_TRUE(newcomers.is_right());
  EXPECT_EQ(worker_of("newcomer"), worker);
  EXPECT_TRUE(eventually([&] { return !maps_any_of(worker, its_memory); }));
  EXPECT_TRUE(streamer.makes_progress());
}

TEST_P(Neighbours, AKilledClientsMemoryStaysUntilItsJobEnds) {
  const Tenant survivor = join("survivor");
  const pid_t worker = worker_of("survivor");
  Member victim = start_member(survivor, "victim", Member::Task::dawdle);
  const std::set<std::string> its_memory = memfds_of(victim.pid(), "lull-host");
  ASSERT_TRUE(maps_any_of(worker, its_memory));
  const std::uint64_t completed = counts_of(worker).jobs_completed;
  kill_in_mid_kernel(victim, worker);

  // Nobody waits for the job, and nothing else wakes the worker.
  ASSERT_TRUE(eventually([&] { return !maps_any_of(worker, its_memory); }));
  EXPECT_EQ(counts_of(worker).jobs_completed, completed + 1);
  Chain chain = survivor.chain();
  chain.extend(10);
  EXPECT_TRUE(chain.is_right());
}

TEST_P(Neighbours, GoOnWhileAClientIsStopped) {
  const Tenant neighbour = join("neighbour");
  Chain chain = neighbour.chain();
  Member member = start_member(neighbour, "stopped", Member::Task::stream);
  for (unsigned round = 0; round < 40; ++round) {
    // To catch it at all points of a submit.
    std::this_thread::sleep_for(round * 13us);
    member.stop();
    chain.extend(50);
    ASSERT_TRUE(chain.is_right());
    // A load waits for the whole device on some drivers.
    if (round % 10 == 0) {
      Chain visitors = join("visitor").chain(round);
      visitors.extend(1);
      ASSERT_TRUE(visitors.is_right());
    }
    member.resume();
  }
  EXPECT_TRUE(member.dismiss());
}

TEST_P(Neighbours, GoOnWhenAClientIsKilledWhileSubmitting) {
  const Tenant neighbour = join("neighbour");
  const pid_t worker = worker_of("neighbour");
  const Streamer streamer(neighbour);
  for (unsigned round = 0; round < 8; ++round) {
    Member member = start_member(neighbour, "victim", Member::Task::stream);
    const std::set<std::string> its_rings = memfds_of(member.pid(), "lull-ring");
    ASSERT_TRUE(maps_any_of(worker, its_rings));
    std::this_thread::sleep_for(round * 170us);
    if (round % 2) member.stop();
    member.kill();
    ASSERT_TRUE(eventually([&] { return !maps_any_of(worker, its_rings); }));
  }
  EXPECT_TRUE(streamer.makes_progress());
}

// Neither side may starve the other, though some drivers load and free only on an idle device.
TEST_P(Neighbours, LoadAndFreeWhileAnotherStreams) {
  const Streamer streamer(join("streamer"));
  const pid_t worker = worker_of("streamer");
  // On a GPU its first read takes host memory, which must not pass for the loader's.
  ASSERT_TRUE(streamer.makes_progress());
  for (unsigned round = 0; round < 8; ++round) {
    const std::set<std::string> before = memfds_of(::getpid());
    std::set<std::string> its_memory;
    {
      const Tenant loader = join("loader");
      for (unsigned load = 0; load < 3; ++load) {
        const Kernel advance = compile(loader.client, chain_source).kernel("advance");
        const auto on_device = loader.client.buffer<unsigned>((1 + load) << 20);
        const auto on_host = loader.client.host_array<unsigned>((1 + load) << 18);
        const Queue queue = loader.client.queue();
        queue.submit(advance, grid(1, 1), on_device, round + 1);
        queue.copy(on_device.slice(0, 1), on_host.slice(0, 1));
        queue.submit(advance, grid(1, 1), on_host, load).wait();
        ASSERT_EQ(on_host[0], (round + 1) * 31 + load);
      }
      std::ranges::set_difference(memfds_of(::getpid(), "lull-host"), before,
                                  std::inserter(its_memory, its_memory.end()));
    }
    ASSERT_FALSE(its_memory.empty());
    ASSERT_TRUE(eventually([&] { return !maps_any_of(worker, its_memory); }));
  }
  EXPECT_TRUE(streamer.makes_progress());
}

std::chrono::nanoseconds cpu_time_of(std::thread& thread) {
  clockid_t clock{};
  timespec time{};
  ::pthread_getcpuclockid(thread.native_handle(), &clock);
  ::clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

// Its threads go on for a while after the signal has been sent.
bool has_stopped(pid_t process) {
  const std::filesystem::directory_iterator threads(fmt::format("/proc/{}/task", process));
  return std::all_of(begin(threads), end(threads), [](const std::filesystem::directory_entry& thread) {
    std::string status;
    std::getline(std::ifstream(thread.path() / "stat"), status);
    return status.find(") T ") != status.npos;
  });
}

TEST_P(Neighbours, AFullQueueMakesSubmitSleepUntilThereIsRoom) {
  const Tenant tenant = join("tenant");
  const pid_t worker = worker_of("tenant");
  const Kernel advance = tenant.program.kernel("advance");
  const Queue queue = tenant.client.queue();
  const auto value = tenant.client.buffer<unsigned>(1);
  queue.submit(advance, grid(1, 1), value, 0).wait();

  ::kill(worker, SIGSTOP);
  ASSERT_TRUE(eventually([&] { return has_stopped(worker); }));
  unsigned expected = 0;
  for (unsigned job = 0; job < 1'000'000 && queue.try_submit(advance, grid(1, 1), value, job); ++job)
    expected = expected * 31 + job;
  std::atomic<int> stage = 0;
  std::thread submitter([&] {
    stage = 1;
    EXPECT_NO_THROW(queue.submit(advance, grid(1, 1), value, 5));
    stage = 2;
  });
  EXPECT_TRUE(eventually([&] {
    const auto before = cpu_time_of(submitter);
    std::this_thread::sleep_for(50ms);
    return stage > 0 && cpu_time_of(submitter) == before;
  }));
  EXPECT_EQ(stage, 1);
  // The sleeper holds nothing that the client's other threads need.
  EXPECT_FALSE(queue.try_submit(advance, grid(1, 1), value, 6));
  ::kill(worker, SIGCONT);
  submitter.join();
  EXPECT_EQ(value.to_vector()[0], expected * 31 + 5);
}

}  // namespace
}  // namespace lull::test
