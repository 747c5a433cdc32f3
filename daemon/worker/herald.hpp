#pragma once

#include <functional>
#include <mutex>

#include "daemon/device/device.hpp"
#include "proto/ring.hpp"

namespace lull::daemon {

// Has the driver's own thread tell of a queue's fences, which takes one thread and its wake-up out of every
// wait. The engine hears only of those that it has asked for.
class Herald {
 public:
  // `on_reached` runs on any thread, and not after this is gone.
  Herald(std::function<void(std::uint64_t sequence)> on_reached, Doorbell& doorbell);
  ~Herald();

  void follow(Fence& fence, std::uint64_t sequence);

  // Has the doorbell ring from `sequence` on. Returns false if that has been reached already.
  bool ring_at(std::uint64_t sequence);

 private:
  struct Shared {
    std::mutex mutex;
    std::function<void(std::uint64_t)> on_reached;
    std::atomic<std::uint64_t> reached = 0;
    std::atomic<std::uint64_t> ring_at = no_wish;
  };

  Doorbell& doorbell_;
  const std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();
};

}  // namespace lull::daemon
