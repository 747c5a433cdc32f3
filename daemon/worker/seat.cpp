#include "daemon/worker/seat.hpp"

#include <unistd.h>

#include <algorithm>

namespace lull::daemon {
namespace {

// Those of the main thread, which is never moved.
cpu_set_t allowed_cores() {
  cpu_set_t cores{};
  ::sched_getaffinity(::getpid(), sizeof cores, &cores);
  return cores;
}

}  // namespace

void Seat::note_launch(const void* queue, std::uint32_t core) {
  // Others would have to wait for the core.
  constexpr std::uint32_t launches_alone = 4;
  streak_ = queue == queue_ ? std::min(streak_ + 1, launches_alone) : 0;
  queue_ = queue;
  if (streak_ < launches_alone) core = 0;
  if (core == core_) return;
  core_ = core;

  cpu_set_t cores = allowed_cores();
  if (core && CPU_ISSET(core - 1, &cores)) {
    CPU_ZERO(&cores);
    CPU_SET(core - 1, &cores);
  }
  ::sched_setaffinity(0, sizeof cores, &cores);
}

void Seat::leave() {
  const cpu_set_t cores = allowed_cores();
  ::sched_setaffinity(0, sizeof cores, &cores);
}

}  // namespace lull::daemon
