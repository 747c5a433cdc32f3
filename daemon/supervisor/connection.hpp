#pragma once

#include <sys/types.h>

#include "daemon/supervisor/allotments.hpp"
#include "daemon/supervisor/discovery.hpp"
#include "daemon/supervisor/governor.hpp"
#include "daemon/supervisor/seats.hpp"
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
    Governor& governor;
    std::function<void(wire::Status&)> describe_daemon;
    Task stop_daemon;
    Seats seats;
    Allotments allotments;
  };

  // `on_end` is to drop it.
  Connection(const Services& services, Descriptor socket, std::uint64_t id, pid_t pid, Task on_end);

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
  void find_and_answer(const std::shared_ptr<SkimmedRequest>& incoming, bool may_look_again);
  void answer(SkimmedRequest& incoming, const Discovery::Findings& findings);
  void greet(const wire::Hello& hello);
  Berth choose(const Discovery::Findings& findings, std::string_view back_end) const;
  Descriptor join_worker(Berth berth, const wire::Devices& devices, bool is_plain);
  void give_units(WorkerPool::Applicant& applicant);
  void leave_worker();
  void watch_process();
  void join_for_plain_jobs(const SkimmedRequest& incoming, const Discovery::Findings& findings);
  void relay(SkimmedRequest& incoming);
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
  Seats::Seat seat_;
  std::optional<std::uint64_t> pending_;  // the id of the request under way

  std::optional<TenantId> tenant_;
  std::shared_ptr<const Allotments::Share> share_;
  Member member_;
  Subscription membership_;
  Subscription process_exit_;
  std::optional<Channel> relay_;  // to the worker, for plain jobs
  std::string relay_back_end_;
  bool is_relaying_ = false;  // the request under way is with the worker
};

}  // namespace lull::daemon
