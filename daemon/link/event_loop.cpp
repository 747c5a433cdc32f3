#include "daemon/link/event_loop.hpp"

#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>

namespace lull::daemon {
namespace {

namespace asio = boost::asio;

template <class Source>
struct Watch {
  Source source;
  Task task;
};

// `start` begins one wait. The handler holds the watch weakly, so that its owner can drop it at any time.
template <class Source, class Start>
void await(const std::shared_ptr<Watch<Source>>& watch, bool repeats, Start start) {
  start(watch->source,
        [weak = std::weak_ptr(watch), repeats, start](boost::system::error_code error, auto...) {
          const auto alive = weak.lock();
          if (!alive || error) return;
          alive->task();
          if (repeats) await(alive, repeats, start);
        });
}

template <class Source>
auto make_watch(Source source, Task task) {
  return std::make_shared<Watch<Source>>(Watch<Source>{std::move(source), std::move(task)});
}

}  // namespace

EventLoop::EventLoop() : context_(std::make_unique<asio::io_context>()) {}
EventLoop::~EventLoop() = default;

void EventLoop::run() { context_->run(); }
void EventLoop::stop() { context_->stop(); }
void EventLoop::post(Task task) { asio::post(*context_, std::move(task)); }

Subscription EventLoop::after(Duration delay, Task task) {
  auto watch = make_watch(asio::steady_timer(*context_, delay), std::move(task));
  await(watch, false, [](auto& timer, auto handler) { timer.async_wait(std::move(handler)); });
  return watch;
}

Subscription EventLoop::whenever_readable(Descriptor descriptor, Task task) {
  auto watch = make_watch(asio::posix::stream_descriptor(*context_, descriptor.release()), std::move(task));
  await(watch, true,
        [](auto& source, auto handler) { source.async_wait(source.wait_read, std::move(handler)); });
  return watch;
}

Subscription EventLoop::on_signals(std::initializer_list<int> signals, Task task) {
  auto watch = make_watch(std::make_unique<asio::signal_set>(*context_), std::move(task));
  for (const int signal : signals) watch->source->add(signal);
  await(watch, true, [](auto& set, auto handler) { set->async_wait(std::move(handler)); });
  return watch;
}

ThreadPool::ThreadPool(std::size_t threads) : pool_(std::make_unique<asio::thread_pool>(threads)) {}
ThreadPool::~ThreadPool() = default;

void ThreadPool::post(Task task) { asio::post(*pool_, std::move(task)); }

}  // namespace lull::daemon
