#pragma once

#include <lull/solo.hpp>
#include <mutex>

namespace lull::detail {

// A lock that inlines, since every submit takes it. It is no barrier for a thread that has the solo.
class Mutex {
 public:
  class Errand {
   public:
    virtual void run() = 0;

   protected:
    ~Errand() = default;
  };

  bool try_lock() {
    Solo::join();
    if (std::uint32_t expected = free; !state_.compare_exchange_strong(expected, held)) return false;
    run_errand();
    return true;
  }

  void lock() {
    acquire();
    run_errand();
  }

  void unlock() {
    if (Solo::exchange(state_, free) == contended) [[unlikely]]
      wake_next();
  }

  // The next to lock it runs the errand first.
  void leave_for_next(Errand& errand) { errand_ = &errand; }

  // Holds it, and leaves the errand where it is. The holder must neither wait nor copy a handle.
  class BriefLock {
   public:
    explicit BriefLock(Mutex& mutex) : locked_(Solo::enter() ? nullptr : &mutex) {
      if (locked_) locked_->acquire();
    }
    BriefLock(const BriefLock&) = delete;
    ~BriefLock() { locked_ ? locked_->unlock() : Solo::leave(); }

   private:
    Mutex* const locked_;
  };

 private:
  enum State : std::uint32_t { free, held, contended };

  void acquire() {
    if (Solo::exchange(state_, held) != free) [[unlikely]]
      wait_for_turn();
  }

  void run_errand() {
    if (errand_) std::exchange(errand_, nullptr)->run();
  }

  [[gnu::noinline]] void wait_for_turn() {
    while (state_.exchange(contended) != free) state_.wait(contended);
  }
  [[gnu::noinline]] void wake_next() { state_.notify_one(); }

  Solo::Word state_ = free;
  Errand* errand_ = nullptr;
};

using Lock = std::unique_lock<Mutex>;

}  // namespace lull::detail
