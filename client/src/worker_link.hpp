#pragma once

#include <condition_variable>
#include <functional>
#include <lull/error.hpp>
#include <map>
#include <memory>
#include <mutex>

#include "client/src/belongings.hpp"
#include "client/src/worker_line.hpp"
#include "proto/ring.hpp"

namespace lull::detail {

// Requests to whichever worker serves a session. While none does, they ring the doorbell and wait.
class WorkerLink {
 public:
  using OnEvent = std::function<void(const wire::Reply&)>;

  WorkerLink(std::shared_ptr<WorkerLine> line, Doorbell& doorbell)
      : doorbell_(doorbell), line_(std::move(line)) {}

  // For any thread.

  // Throws the failure that the worker answers with. With `makes`, later workers get one of the OpenCL
  // driver's requests too.
  wire::Reply call(wire::Request request, int descriptor = -1, std::optional<Belongings::Key> makes = {});

  // Releases a region or program. It does not wait for the answer, and never throws.
  void post(wire::Request request);
  void wait_for_posted();

  // Whether the session has ended for good.
  bool is_lost() const { return is_lost_; }
  void throw_if_lost() const {
    if (is_lost()) throw *loss_;
  }

  // For the thread that reads.

  // Returns when the worker hangs up. Throws if it drops this client.
  void listen(const WorkerLine& line, const OnEvent& on_event);
  void note_hang_up(const Error& cause);
  // Gives a new worker all that the last one held, unless it hangs up first. Throws if it refuses.
  void move_to(const std::shared_ptr<WorkerLine>& line, const OnEvent& on_event);

  bool has_waiting_calls();
  void fail_waiting_calls(const Error& error);
  void lose(const Error& error);
  std::vector<Place> mortal_regions();

 private:
  struct Call {
    const wire::Request& request;
    int descriptor;
    std::optional<Belongings::Key> makes;
    std::optional<wire::Reply> reply;
  };

  std::shared_ptr<WorkerLine> await_line(std::unique_lock<std::mutex>& lock);
  // Leaves no reply if the worker ends first.
  void exchange(std::unique_lock<std::mutex>& lock, const std::shared_ptr<WorkerLine>& line, Call& call);
  // Reads up to the next reply to a request.
  static bool read_reply(const WorkerLine& line, const OnEvent& on_event, wire::Reply& reply,
                         Descriptor& passed);

  Doorbell& doorbell_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::shared_ptr<WorkerLine> line_;  // null between two workers
  Belongings belongings_;
  std::uint64_t last_id_ = 0;
  std::map<std::uint64_t, Call*> calls_;
  std::size_t unanswered_posts_ = 0;
  std::vector<wire::Request> deferred_posts_;
  bool is_wanted_ = false;
  std::optional<Error> last_cause_;
  std::shared_ptr<const Error> last_giving_up_;
  std::optional<Error> loss_;
  std::atomic<bool> is_lost_ = false;
};

}  // namespace lull::detail
