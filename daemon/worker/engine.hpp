#pragma once

#include <mutex>

#include "daemon/worker/chores.hpp"
#include "daemon/worker/convoys.hpp"
#include "daemon/worker/seat.hpp"
#include "daemon/worker/warden.hpp"

namespace lull::daemon {

// The thread that feeds the device. It owns the tenants and their lanes, makes no call that blocks while the
// device is busy, and sleeps on the doorbell, which costs less to ring than a socket.
class Engine {
 public:
  Engine(const DeviceTraits& traits, WorkerCounters& counters);

  // Ends only by throwing, once the device is of no further use.
  [[noreturn]] void run();

  // For any thread.

  const Facilities& facilities() const { return facilities_; }
  const SharedMemory& doorbell_page() const { return doorbell_page_; }

  // The task runs before any record that is written after this call is read.
  void post(Task task);
  // The task is one of the `Chores`.
  void when_drained(Task task);

  // For tasks.

  void admit(std::shared_ptr<Tenant> tenant);
  void retire_finished();
  void start_no_more_jobs();

 private:
  struct Turn {
    bool may_sleep() const { return !has_changed && !spinning; }
    bool has_changed = false;
    std::optional<Wait> spinning;
    TimePoint deadline = never;
  };

  Turn turn();
  bool run_posted();
  void rouse_lanes();
  bool launch(Lane& lane, TimePoint now);
  void plan_sleep(Lane& lane, TimePoint now, Turn& turn);
  bool evict_departed();

  SharedMemory doorbell_page_;
  Console console_;
  Facilities facilities_;

  std::mutex posted_mutex_;
  std::vector<Task> posted_;
  std::atomic<bool> has_posted_ = false;

  std::vector<std::shared_ptr<Tenant>> tenants_;
  std::vector<Lane*> lanes_;  // those that are not dozing
  std::vector<Tenant*> gated_;
  std::uint32_t rousings_ = 0;
  bool has_departures_ = false;
  Chores chores_;
  Warden warden_;
  Convoys convoys_;
  Seat seat_;
  TimePoint last_launch_;
  TimePoint stay_warm_until_;
};

}  // namespace lull::daemon
