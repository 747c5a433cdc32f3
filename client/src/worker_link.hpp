#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <thread>

#include "client/src/daemon_link.hpp"
#include "proto/shared_memory.hpp"

namespace lull::detail {

// The socket to a worker, and the thread that reads it and so notices the worker's end. Any thread may call.
class WorkerLink {
 public:
  // Has the daemon find a worker, and waits until that is ready.
  WorkerLink(DaemonLink daemon, wire::Language language);
  ~WorkerLink() { close(); }

  // Returns when the reading thread has ended.
  void close();

  const wire::Attached& attached() const { return attached_; }
  const SharedMemory& doorbell_page() const { return *doorbell_page_; }

  // Both run on the reading thread; `on_lost` once, when `is_lost` has turned true.
  void listen(std::function<void(const wire::Reply&)> on_event, std::function<void()> on_lost);

  // Throws the failure that the worker answers with.
  wire::Reply call(wire::Request request, int descriptor = -1);

  // Does not wait for the answer, and never throws.
  void post(wire::Request request);
  void wait_for_posted();

  bool is_lost() const { return is_lost_; }
  void throw_if_lost() const {
    if (is_lost()) throw *loss_;
  }

 private:
  void send(wire::Request& request, std::uint64_t id, int descriptor);
  Error read_until_lost(const std::function<void(const wire::Reply&)>& on_event);

  DaemonLink daemon_;
  Descriptor socket_;
  wire::Attached attached_;
  std::optional<SharedMemory> doorbell_page_;

  std::mutex sending_;
  std::mutex mutex_;
  std::condition_variable answered_;
  std::uint64_t last_id_ = 0;
  std::map<std::uint64_t, wire::Reply> calls_;  // answered, and not yet picked up
  std::size_t unanswered_posts_ = 0;
  std::optional<Error> loss_;
  std::atomic<bool> is_lost_ = false;
  std::jthread reader_;
};

}  // namespace lull::detail
