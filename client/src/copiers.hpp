#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <mutex>
#include <thread>
#include <vector>

namespace lull::detail {

// Threads that help with large copies, since one core moves about a quarter of what the bus can carry. They
// start on first use and then sleep between copies.
class Copiers {
 public:
  static constexpr std::size_t most_threads = 4;

  // How many threads pay for a copy of this size, the caller's included.
  static std::size_t threads_for(std::size_t bytes);

  // Calls `task` with each number below `threads`, side by side if helpers are free, and throws what any call
  // threw.
  void run(std::size_t threads, const std::function<void(std::size_t)>& task);

 private:
  using Share = std::packaged_task<void()>;

  // Returns false if a helper has taken it.
  bool take_back(const Share& share);
  void serve(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any has_tasks_;
  std::deque<Share*> tasks_;
  std::vector<std::jthread> helpers_;
};

}  // namespace lull::detail
