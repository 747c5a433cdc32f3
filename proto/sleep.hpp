// Sleeping and waking, also across processes, where std::atomic::wait does not work.
#pragma once

#include <atomic>
#include <cstdint>

#include "proto/clock.hpp"

namespace lull {

// Sleeps while `word` is `expected`, until `deadline`. May return early.
void futex_wait(const std::atomic<std::uint32_t>& word, std::uint32_t expected, TimePoint deadline);

// Changes `word` and wakes all who sleep on it.
void futex_bump(std::atomic<std::uint32_t>& word);

// One turn of a loop that watches memory.
inline void spin_once() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

// While it lives, this thread's timed sleeps end on time and not up to 50 us late.
class PunctualTimers {
 public:
  PunctualTimers();
  PunctualTimers(const PunctualTimers&) = delete;
  ~PunctualTimers();

 private:
  int former_slack_;
};

}  // namespace lull
