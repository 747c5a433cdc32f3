#pragma once

#include <thread>

#include "client/src/daemon_link.hpp"
#include "client/src/retries.hpp"
#include "client/src/worker_link.hpp"
#include "proto/shared_memory.hpp"

namespace lull::detail {

// Keeps a session attached to a worker. Its thread reads the worker's socket, and so notices the worker's
// end. It asks for the next one only when there is work, so an idle client needs no daemon and starts none.
class Lifeline {
 public:
  // These run on that thread. One that throws ends the session.
  class Owner {
   public:
    virtual void hear(const wire::Reply& event) = 0;
    // The worker's process has ended. Returns whether it had taken up any record.
    virtual bool outlive(const Error& cause) = 0;
    virtual bool has_unfinished_jobs() = 0;
    // No worker can be had for them.
    virtual void fail_unfinished_jobs(const Error& error) = 0;
    // For good. It must call the link's `lose`.
    virtual void end(const Error& error, bool is_closing) = 0;

   protected:
    ~Owner() = default;
  };

  // Has the daemon find a worker, and waits until that is ready.
  Lifeline(std::unique_ptr<DaemonLink> daemon, wire::Language language, Duration patience);
  ~Lifeline() { close(); }

  void start(Owner& owner);
  // Returns when the thread has ended.
  void close();

  WorkerLink& link() { return *link_; }
  // Of the first worker. Later ones have the same device.
  const wire::Attached& attached() const { return attached_; }
  // The worker's; between two workers, the thread's own.
  Doorbell& doorbell() const { return doorbell_page_->as<Doorbell>(); }

 private:
  wire::Attached attach(wire::Language language);
  void attach_to_same_device();
  void set_line(std::shared_ptr<WorkerLine> line);

  [[noreturn]] void keep_attached(Owner& owner);
  // Returns why it ended.
  Error see_worker_off();
  void find_next_worker(Owner& owner, const Error& cause);
  // Returns whether there was none at first.
  bool await_work(Owner& owner);
  void sleep_for(Duration pause);
  void throw_if_closing() const;

  const std::unique_ptr<DaemonLink> daemon_;
  Retries retries_;
  wire::Attached attached_;
  std::optional<SharedMemory> doorbell_page_;
  std::optional<WorkerLink> link_;

  std::mutex mutex_;
  std::condition_variable closing_;
  std::atomic<bool> is_closing_ = false;
  std::shared_ptr<WorkerLine> line_;  // only the thread changes it, under the lock
  std::jthread thread_;
};

}  // namespace lull::detail
