#include "proto/sleep.hpp"

#include <linux/futex.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <climits>

namespace lull {

void futex_wait(const std::atomic<std::uint32_t>& word, std::uint32_t expected, TimePoint deadline) {
  const Duration time = deadline.time_since_epoch();
  const timespec until{.tv_sec = time / 1s, .tv_nsec = (time % 1s).count()};
  ::syscall(SYS_futex, &word, FUTEX_WAIT_BITSET, expected, deadline == never ? nullptr : &until, nullptr,
            FUTEX_BITSET_MATCH_ANY);
}

void futex_bump(std::atomic<std::uint32_t>& word) {
  ++word;
  ::syscall(SYS_futex, &word, FUTEX_WAKE, INT_MAX, nullptr, nullptr, 0);
}

PunctualTimers::PunctualTimers() : former_slack_(::prctl(PR_GET_TIMERSLACK)) {
  ::prctl(PR_SET_TIMERSLACK, 1UL);
}

PunctualTimers::~PunctualTimers() { ::prctl(PR_SET_TIMERSLACK, static_cast<unsigned long>(former_slack_)); }

}  // namespace lull
