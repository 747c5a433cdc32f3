// One client of the chaos test. Its standard input is a ChaosBoard.
//
//   chaos_client DEVICE GROUP SEAT SEED KERNELS_FOLDER
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <thread>

#include "proto/clock.hpp"
#include "proto/shared_memory.hpp"
#include "tests/groups/footprint.hpp"
#include "tests/recovery/chaos_client.hpp"

namespace lull::test {
namespace {

// The daemon may be away, or refuse a worker, when a client starts.
Survivor join(const std::vector<std::string>& words) {
  const std::string& device = words.at(0);
  const std::string name = "chaos " + words.at(2);
  for (const TimePoint deadline = Clock::now() + 60s;; std::this_thread::sleep_for(20ms)) try {
      const Client client = connect({.device = device, .group = words.at(1), .name = name});
      return {client,
              client.compile("#include \"portable.h\"\n" + std::string(recovery_source),
                             {.language = device.starts_with("cuda") ? Language::cuda : Language::opencl,
                              .options = {"-I" + words.at(4)}}),
              name};
    } catch (const Error&) {
      if (Clock::now() > deadline) throw;
    }
}

void run(const std::vector<std::string>& words) {
  const SharedMemory page = SharedMemory::adopt(Descriptor(STDIN_FILENO), sizeof(ChaosBoard));
  auto& board = page.as<ChaosBoard>();
  ChaosBoard::Seat& seat = board.seats.at(std::stoul(words.at(2)));
  const Survivor tenant = join(words);
  const DeviceInfo& device = tenant.device();
  ChaosClient client(tenant, !device.is_gpu || device.id.starts_with("cuda"), board, std::stoul(words.at(3)));
  for (bool is_last = false; !is_last; ++seat.rounds) {
    is_last = board.is_over;
    const ChaosBoard::Mischief mischief = seat.mischief;
    client.play_round(mischief);
    if (mischief != ChaosBoard::Mischief::none) seat.mischief = ChaosBoard::Mischief::none;
    // A CPU device needs its cores for starting workers too.
    if (!device.is_gpu) std::this_thread::sleep_for(100ms);
  }

  // A client starts with about half as much, and would leak some with each of many losses.
  const Footprint held = footprint_of(::getpid());
  if (held.descriptors > 40 || held.threads > 6 || held.shared_kib > 64 << 10)
    throw std::logic_error("it holds " + std::to_string(held.descriptors) + " descriptors, " +
                           std::to_string(held.threads) + " threads and " + std::to_string(held.shared_kib) +
                           " KiB of shared memory");
}

}  // namespace
}  // namespace lull::test

int main(int argc, char** argv) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  try {
    lull::test::run({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "chaos_client %s: %s\n", argc > 3 ? argv[3] : "", error.what());
    return 1;
  }
}
