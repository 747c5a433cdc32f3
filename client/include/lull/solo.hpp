// Atomic operations are half the cost of submitting a tiny job. The C++ library leaves them out in a program
// with one thread, but lull's own threads would take that away. This gives it back: a thread that submits a
// stream of jobs does without them, until a second thread touches any of lull's handles.
#pragma once

#include <atomic>
#include <cstdint>
#include <lull/error.hpp>
#include <memory>
#include <utility>

namespace lull::detail {

class LULL_API Solo {
 public:
  using Word = std::atomic<std::uint32_t>;

  // Whether this thread has the solo. If so, no other touches a handle or lock before `leave`.
  static bool enter() {
    if (soloist_.load(std::memory_order_relaxed) != this_thread()) return false;
    is_busy_.store(true, std::memory_order_relaxed);
    // Whoever ends the solo has the kernel turn this into a real barrier.
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (soloist_.load(std::memory_order_relaxed) == this_thread()) return true;
    leave();
    return false;
  }

  static void leave() { is_busy_.store(false, std::memory_order_release); }

  // Both return the former value.
  static std::uint32_t add(Word& word, std::uint32_t amount) {
    if (!enter()) [[unlikely]]
      return add_atomically(word, amount);
    const std::uint32_t former = word.load(std::memory_order_relaxed);
    word.store(former + amount, std::memory_order_relaxed);
    leave();
    return former;
  }

  static std::uint32_t exchange(Word& word, std::uint32_t value) {
    if (!enter()) [[unlikely]]
      return exchange_atomically(word, value);
    const std::uint32_t former = word.load(std::memory_order_relaxed);
    word.store(value, std::memory_order_relaxed);
    leave();
    return former;
  }

  // Call it before any other change to such a word. It ends another thread's solo, for good.
  static void join() noexcept;

  // Gives this thread the solo, if no other has ever joined.
  static void begin();

  // For lull's own threads, which work only while the caller of `pause` waits for them. They end no solo.
  static void pause();
  static void become_guest();

 private:
  static std::uintptr_t this_thread() { return reinterpret_cast<std::uintptr_t>(__builtin_thread_pointer()); }

  static std::uint32_t add_atomically(Word& word, std::uint32_t amount) noexcept;
  static std::uint32_t exchange_atomically(Word& word, std::uint32_t value) noexcept;

  static std::atomic<std::uintptr_t> soloist_;
  static std::atomic<bool> is_busy_;
};

// A shared pointer whose copies are counted by `Solo`.
template <class T>
class SoloSharedPtr {
 public:
  SoloSharedPtr() = default;
  explicit SoloSharedPtr(std::shared_ptr<T> thing) : share_(new Share{std::move(thing)}) {}
  SoloSharedPtr(const SoloSharedPtr& other) : share_(other.share_) {
    if (share_) Solo::add(share_->copies, 1);
  }
  SoloSharedPtr(SoloSharedPtr&& other) noexcept : share_(std::exchange(other.share_, nullptr)) {}
  SoloSharedPtr& operator=(SoloSharedPtr other) noexcept {
    std::swap(share_, other.share_);
    return *this;
  }
  ~SoloSharedPtr() {
    if (share_ && Solo::add(share_->copies, -1) == 1) [[unlikely]]
      destroy(share_);
  }

  T* get() const { return share_ ? share_->thing.get() : nullptr; }

 private:
  struct Share {
    std::shared_ptr<T> thing;
    Solo::Word copies = 1;
  };

  [[gnu::noinline]] static void destroy(Share* share) { delete share; }

  Share* share_ = nullptr;
};

}  // namespace lull::detail
