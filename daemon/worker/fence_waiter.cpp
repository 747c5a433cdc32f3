#include "daemon/worker/fence_waiter.hpp"

#include <pthread.h>

#include <utility>

#include "daemon/worker/seat.hpp"

namespace lull::daemon {

FenceWaiter::FenceWaiter(std::function<void(std::uint64_t)> on_reached, std::function<void()> on_idle)
    : on_reached_(std::move(on_reached)), on_idle_(std::move(on_idle)) {}

FenceWaiter::~FenceWaiter() {
  if (!thread_.joinable()) return;
  {
    const std::scoped_lock lock(mutex_);
    is_ending_ = true;
  }
  armed_.notify_one();
  thread_.join();
}

std::uint64_t FenceWaiter::awaited() const {
  if (has_failed_) std::rethrow_exception(failure_);
  return awaited_;
}

void FenceWaiter::arm(std::shared_ptr<Fence> fence, std::uint64_t sequence) {
  awaited_ = sequence;
  {
    const std::scoped_lock lock(mutex_);
    fence_ = std::move(fence);
  }
  armed_.notify_one();
  if (!thread_.joinable()) thread_ = std::thread(&FenceWaiter::run, this);
}

void FenceWaiter::run() {
  ::pthread_setname_np(::pthread_self(), "lull-interrupt");
  Seat::leave();
  while (!has_failed_) {
    std::unique_lock lock(mutex_);
    armed_.wait(lock, [&] { return fence_ || is_ending_; });
    if (is_ending_) return;
    const std::shared_ptr<Fence> fence = std::move(fence_);
    lock.unlock();
    try {
      fence->wait();
      on_reached_(awaited_);
      awaited_ = 0;
    } catch (const Error&) {
      failure_ = std::current_exception();
      has_failed_ = true;
    }
    on_idle_();
  }
}

}  // namespace lull::daemon
