#pragma once

#include <atomic>
#include <mutex>

namespace lull::detail {

// A lock that inlines, since every submit takes it.
class Mutex {
 public:
  bool try_lock() {
    State expected = free;
    return state_.compare_exchange_strong(expected, held, std::memory_order_acquire);
  }

  void lock() {
    if (try_lock()) return;
    while (state_.exchange(contended, std::memory_order_acquire) != free) state_.wait(contended);
  }

  void unlock() {
    if (state_.exchange(free) == contended) state_.notify_one();
  }

 private:
  enum State : int { free, held, contended };
  std::atomic<State> state_ = free;
};

using Lock = std::unique_lock<Mutex>;

}  // namespace lull::detail
