#pragma once

#include <sys/types.h>

#include "daemon/supervisor/discovery.hpp"
#include "daemon/supervisor/skimmed_request.hpp"
#include "daemon/supervisor/worker_pool.hpp"

namespace lull::daemon {

// One client on the daemon's socket. Its requests are taken one at a time.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  struct Services {
    EventLoop& loop;
    const Settings& settings;
    Discovery& discovery;
    WorkerPool& workers;
    std::function<void(wire::Status&)> describe_daemon;
    Task stop_daemon;
  };

  // `on_end` is to drop it.
  Connection(const Services& services, Descriptor socket, pid_t pid, Task on_end);

  // Whether it has come for a device, and not merely to ask about the daemon.
  bool is_client() const { return is_client_; }
  void describe(wire::Status::Client& client) const;

  // 0 while it has none.
  pid_t worker() const { return tenant_ ? services_.workers.worker_of(*tenant_) : 0; }

  void tell(const Error& error);

  // For the drain. The request under way is still answered.
  void take_no_more();
  bool owes_result() const { return is_relaying_ || (relay_ && channel_.has_unsent()); }

 private:
  void handle(SkimmedRequest& incoming);
  void answer(SkimmedRequest& incoming, const wire::Devices& devices);
  void greet(const wire::Hello& hello);
  const wire::Device& choose(const wire::Devices& devices, std::string_view back_end) const;
  Descriptor join_worker(const wire::Device& device, bool is_plain);
  void leave_worker();
  void watch_process();
  void relay(SkimmedRequest& incoming, const wire::Devices& devices);
  void pass_back(std::string& frame);
  void finish(wire::Reply reply, Descriptor descriptor = {});
  void take_next();
  void close();
  void end();

  // The task does nothing if this connection is gone by then. What it throws is the request's answer.
  template <class Task>
  auto guarded(Task task);

  const Services& services_;
  Channel channel_;
  const pid_t pid_;
  Task on_end_;

  wire::Hello hello_;
  Environment driver_variables_;
  bool is_client_ = false;
  bool takes_requests_ = true;
  std::optional<std::uint64_t> pending_;  // the id of the request under way

  std::optional<TenantId> tenant_;
  Subscription process_exit_;
  std::optional<Channel> relay_;  // to the worker, for plain jobs
  std::string relay_back_end_;
  bool is_relaying_ = false;  // the request under way is with the worker
};

}  // namespace lull::daemon
