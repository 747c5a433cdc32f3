// Sixteen clients check their own results while they, their workers and the daemon are killed and stopped at
// random. LULL_CHAOS_FAULTS and LULL_CHAOS_SEED choose the run.
#include <fmt/format.h>
#include <sys/wait.h>

#include <map>
#include <random>
#include <thread>

#include "proto/shared_memory.hpp"
#include "proto/spawn.hpp"
#include "tests/groups/footprint.hpp"
#include "tests/recovery/chaos_board.hpp"
#include "tests/recovery/recovery.hpp"

namespace lull::test {
namespace {

constexpr unsigned client_count = std::tuple_size_v<decltype(ChaosBoard::seats)>;
// One for each worker. They are never killed, so that a leak has time to show.
constexpr unsigned veterans = 4;

unsigned from_environment(const char* name, unsigned usual) {
  const char* text = std::getenv(name);
  return text ? std::stoul(text) : usual;
}

class Chaos : public Recovery {
 protected:
  void TearDown() override {
    for (unsigned seat = 0; seat < client_count; ++seat) kill_client(seat);
    Recovery::TearDown();
  }

  void start_clients() {
    device_ = survivor().device().id;
    for (unsigned seat = 0; seat < client_count; ++seat) start_client(seat);
  }

  void cause_a_fault() {
    const unsigned seat = below(client_count);
    const unsigned kind = below(100);
    if (kind < 35) {
      kill_a_worker(daemon_status());
    } else if (kind < 50) {
      ++faults["client killed"];
      const unsigned mortal = veterans + seat % (client_count - veterans);
      kill_client(mortal);
      start_client(mortal);
    } else if (kind < 64) {
      ++faults[kind < 59 ? "daemon killed" : "daemon restarted"];
      note_workers(daemon_status());
      restart_daemon(kind < 59 ? SIGKILL : SIGTERM);
    } else if (kind < 74) {
      ++faults[kind < 70 ? "kernel crashed" : "kernel cancelled"];
      board.seats[seat].mischief = kind < 70 ? ChaosBoard::Mischief::crash : ChaosBoard::Mischief::cancel;
    } else {
      stop_a_process(seat);
    }
    std::this_thread::sleep_for(below(200) * 1ms);
  }

  // Also false if one has ended.
  bool all_make_progress() {
    std::array<std::uint64_t, client_count> before{};
    for (unsigned seat = 0; seat < client_count; ++seat) before[seat] = board.seats[seat].rounds;
    for (unsigned seat = 0; seat < client_count; ++seat) {
      const auto has_got_on = [&] { return board.seats[seat].rounds > before[seat]; };
      eventually([&] { return has_got_on() || has_ended(clients_[seat]); });
      if (!has_got_on()) ADD_FAILURE() << "client " << seat << " hangs or has failed";
    }
    return !HasFailure();
  }

  void dismiss_clients() {
    board.is_over = true;
    for (pid_t& client : clients_) {
      ASSERT_TRUE(eventually([&] { return has_ended(client); }));
      int status = -1;
      ::waitpid(std::exchange(client, 0), &status, 0);
      EXPECT_EQ(status, 0);
    }
  }

  unsigned below(unsigned end) { return random_() % end; }

  const unsigned seed = from_environment("LULL_CHAOS_SEED", 1);
  const SharedMemory page = SharedMemory::create("chaos-board", sizeof(ChaosBoard));
  ChaosBoard& board = page.as<ChaosBoard>();
  std::map<std::string, unsigned> faults;
  std::vector<pid_t> doomed_workers;

 private:
  void start_client(unsigned seat) {
    // One is alone, and the others are in groups. On CUDA there is one, since each busy context slows the
    // start of the next.
    const std::string group = seat ? fmt::format("chaos-{}", is_cuda() ? 0 : seat % (veterans - 1)) : "";
    clients_[seat] = spawn({prefix() / "bin/chaos_client",
                            {"chaos_client", device_, group, std::to_string(seat), std::to_string(random_()),
                             prefix() / "share/lull/kernels"},
                            own_environment(),
                            {page.descriptor(), -1, STDERR_FILENO}});
  }

  void kill_client(unsigned seat) {
    if (!clients_[seat]) return;
    ::kill(clients_[seat], SIGKILL);
    int status = 0;
    ::waitpid(std::exchange(clients_[seat], 0), &status, 0);
    EXPECT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL) << "client " << seat << " has failed";
  }

  pid_t any_worker(const Status& status) {
    const unsigned choice = random_();
    return status.workers.empty() ? 0 : status.workers[choice % status.workers.size()].pid;
  }

  void kill_a_worker(const Status& status) {
    const pid_t worker = any_worker(status);
    if (worker && ::kill(worker, SIGKILL) == 0) ++faults["worker killed"];
  }

  void note_workers(const Status& status) {
    std::erase_if(doomed_workers, has_ended);
    for (const Status::Worker& worker : status.workers) doomed_workers.push_back(worker.pid);
  }

  void stop_a_process(unsigned seat) {
    const Status status = daemon_status();
    const auto [name, process] =
        std::array{std::pair("client", clients_[seat]), std::pair("worker", any_worker(status)),
                   std::pair("daemon", shared_daemon().pid())}[below(3)];
    if (!process || ::kill(process, SIGSTOP)) return;
    ++faults[fmt::format("{} stopped", name)];
    if (below(3) == 0) kill_a_worker(status);
    std::this_thread::sleep_for(below(300) * 1ms);
    ::kill(process, SIGCONT);
  }

  std::minstd_rand random_{seed};
  std::string device_;
  std::array<pid_t, client_count> clients_{};
};
LULL_ON_EVERY_DEVICE(Chaos);

TEST_P(Chaos, LeavesNoWrongResultNoHangAndNoLeak) {
  const unsigned wanted = from_environment("LULL_CHAOS_FAULTS", 25);
  SCOPED_TRACE(fmt::format("LULL_CHAOS_SEED={}", seed));
  const long idle_descriptors = footprint_of(shared_daemon().pid()).descriptors;
  start_clients();
  ASSERT_TRUE(all_make_progress());
  const auto caused = [&] {
    unsigned count = 0;
    for (const auto& kind : faults) count += kind.second;
    return count;
  };
  for (unsigned told = 0; caused() < wanted && !HasFailure();) {
    if (caused() > told + wanted / 10) fmt::print("{} faults so far\n", told = caused());
    cause_a_fault();
    // The other faults strike in the middle of a recovery.
    if (below(is_cuda() ? 3 : 2) == 0) all_make_progress();
  }
  ASSERT_TRUE(all_make_progress());
  dismiss_clients();

  EXPECT_TRUE(eventually([&] { return std::ranges::all_of(doomed_workers, has_ended); }));
  EXPECT_TRUE(eventually([&] {
    const Status status = daemon_status();
    // Each warm worker has a socket and a page.
    return std::ranges::all_of(status.workers, [](const auto& worker) { return worker.clients == 0; }) &&
           footprint_of(shared_daemon().pid()).descriptors <=
               idle_descriptors + 2 * long(status.workers.size());
  }));
  EXPECT_GT(board.jobs_completed, 0U);
  EXPECT_GT(board.buffers_verified, 0U);

  fmt::print("{} faults with seed {}\n", caused(), seed);
  for (const auto& [kind, count] : faults) fmt::print("  {}: {}\n", kind, count);
  fmt::print("jobs: {} completed, {} interrupted ({} seen killed in mid-kernel), {} found no worker\n",
             board.jobs_completed.load(), board.jobs_interrupted.load(), board.kernels_cut_short.load(),
             board.jobs_without_worker.load());
  fmt::print("arrays: {} verified ({} untouched across a loss), {} refused as in doubt or lost\n",
             board.buffers_verified.load(), board.buffers_verified_across_a_loss.load(),
             board.buffers_in_doubt.load());
}

}  // namespace
}  // namespace lull::test
