#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

#include "daemon/device/device.hpp"

namespace lull::daemon {

// A thread that sleeps on one fence at a time, until the device's interrupt. It starts on first use.
class FenceWaiter {
 public:
  // Both run on that thread. `on_reached` gets what `arm` was given; by `on_idle` it can be armed again.
  FenceWaiter(std::function<void(std::uint64_t sequence)> on_reached, std::function<void()> on_idle);
  ~FenceWaiter();

  // The sequence number that it waits for, or 0. Throws what the last wait threw.
  std::uint64_t awaited() const;

  // Call it only while `awaited` is 0.
  void arm(std::shared_ptr<Fence> fence, std::uint64_t sequence);

 private:
  void run();

  std::function<void(std::uint64_t)> on_reached_;
  std::function<void()> on_idle_;
  std::atomic<std::uint64_t> awaited_ = 0;
  std::atomic<bool> has_failed_ = false;
  std::exception_ptr failure_;

  std::mutex mutex_;
  std::condition_variable armed_;
  std::shared_ptr<Fence> fence_;
  bool is_ending_ = false;
  std::thread thread_;
};

}  // namespace lull::daemon
