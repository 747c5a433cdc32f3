#include "daemon/worker/herald.hpp"

#include <algorithm>

namespace lull::daemon {

Herald::Herald(std::function<void(std::uint64_t)> on_reached, Doorbell& doorbell) : doorbell_(doorbell) {
  shared_->on_reached = std::move(on_reached);
}

Herald::~Herald() {
  const std::scoped_lock lock(shared_->mutex);
  shared_->on_reached = nullptr;
}

void Herald::follow(Fence& fence, std::uint64_t sequence) {
  fence.when_reached([shared = shared_, &doorbell = doorbell_, sequence] {
    {
      const std::scoped_lock lock(shared->mutex);
      if (shared->on_reached) shared->on_reached(sequence);
      shared->reached = std::max(shared->reached.load(), sequence);
    }
    if (sequence >= shared->ring_at) doorbell.ring();
  });
}

bool Herald::ring_at(std::uint64_t sequence) {
  shared_->ring_at = sequence;
  return shared_->reached < sequence;
}

}  // namespace lull::daemon
