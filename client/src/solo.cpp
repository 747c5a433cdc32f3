#include <linux/membarrier.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <lull/solo.hpp>
#include <thread>

#include "proto/clock.hpp"

namespace lull::detail {
namespace {

// Beside a thread that has the solo, and that thread plus 1 while it is the only one but has not begun.
constexpr std::uintptr_t nobody = 0;
constexpr std::uintptr_t ending = 2;
constexpr std::uintptr_t several = 4;

thread_local bool is_guest = false;

long membarrier(int command) { return ::syscall(SYS_membarrier, command, 0, 0); }

}  // namespace

constinit std::atomic<std::uintptr_t> Solo::soloist_ = nobody;
constinit std::atomic<bool> Solo::is_busy_ = false;

void Solo::join() noexcept {
  if (is_guest) return;
  for (std::uintptr_t state = soloist_; state != several && (state | 1) != this_thread() + 1;
       state = soloist_) {
    if (state == ending) {
      std::this_thread::sleep_for(50us);
    } else if (state == nobody || state % 2) {
      soloist_.compare_exchange_weak(state, state == nobody ? this_thread() + 1 : several);
    } else if (soloist_.compare_exchange_weak(state, ending)) {
      // Registering takes some milliseconds, which only a program that gets here should pay.
      membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED);
      membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED);
      while (is_busy_) std::this_thread::sleep_for(50us);
      soloist_ = several;
    }
  }
}

void Solo::begin() {
  std::uintptr_t alone = this_thread() + 1;
  if (soloist_ != alone) return;
  static const bool can_end = [] {
    ::pthread_atfork(nullptr, nullptr, [] {
      soloist_ = nobody;
      is_busy_ = false;
    });
    const long commands = membarrier(MEMBARRIER_CMD_QUERY);
    return commands > 0 && (commands & MEMBARRIER_CMD_PRIVATE_EXPEDITED);
  }();
  if (can_end) soloist_.compare_exchange_strong(alone, this_thread());
}

void Solo::pause() {
  join();
  std::uintptr_t self = this_thread();
  soloist_.compare_exchange_strong(self, self + 1);
}

void Solo::become_guest() { is_guest = true; }

std::uint32_t Solo::add_atomically(Word& word, std::uint32_t amount) noexcept {
  join();
  return word.fetch_add(amount);
}

std::uint32_t Solo::exchange_atomically(Word& word, std::uint32_t value) noexcept {
  join();
  return word.exchange(value);
}

}  // namespace lull::detail
