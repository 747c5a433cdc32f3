// The few uses that lull has for Asio, behind a header that compiles quickly.
#pragma once

#include <functional>
#include <initializer_list>
#include <memory>

#include "proto/clock.hpp"
#include "proto/descriptor.hpp"

namespace boost::asio {
class io_context;
class thread_pool;
}  // namespace boost::asio

namespace lull::daemon {

using Task = std::function<void()>;

// Dropping it cancels the callback, even one that is already due.
using Subscription = std::shared_ptr<void>;

// Callbacks run on the thread that calls `run`. Other threads may only `post`.
class EventLoop {
 public:
  EventLoop();
  ~EventLoop();

  void run();
  void stop();
  void post(Task task);

  [[nodiscard]] Subscription after(Duration delay, Task task);
  [[nodiscard]] Subscription whenever_readable(Descriptor descriptor, Task task);
  [[nodiscard]] Subscription on_signals(std::initializer_list<int> signals, Task task);

  boost::asio::io_context& context() { return *context_; }

 private:
  std::unique_ptr<boost::asio::io_context> context_;
};

class ThreadPool {
 public:
  explicit ThreadPool(std::size_t threads);
  ~ThreadPool();

  void post(Task task);

 private:
  std::unique_ptr<boost::asio::thread_pool> pool_;
};

}  // namespace lull::daemon
