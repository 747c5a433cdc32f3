#pragma once

#include <mutex>
#include <unordered_map>

#include "daemon/link/event_loop.hpp"
#include "daemon/worker/lane.hpp"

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
  // For driver calls that would stall running kernels and everybody's launches. The task runs once the device
  // has drained. While a queue's long kernel delays that, the others go on.
  void when_drained(Task task);

  // For tasks.

  void admit(std::shared_ptr<Tenant> tenant);
  void retire_finished();

 private:
  struct Turn {
    bool has_changed = false;
    std::optional<Wait> spinning;
    TimePoint deadline = never;
  };

  Turn turn();
  bool run_posted();
  bool run_chores_if_drained();
  bool launch(Tenant& tenant, Lane& lane, TimePoint now, bool may_launch);
  void plan_sleep(Lane& lane, TimePoint now, Turn& turn);
  void evict_departed();

  template <class Visit>
  void for_each_lane(Visit visit) {
    for (const auto& tenant : tenants_)
      for (Lane* lane : tenant->lanes) visit(*tenant, *lane);
  }

  SharedMemory doorbell_page_;
  Facilities facilities_;

  std::mutex posted_mutex_;
  std::vector<Task> posted_;
  std::atomic<bool> has_posted_ = false;

  std::vector<std::shared_ptr<Tenant>> tenants_;
  std::vector<Task> chores_;
  // What each lane had in flight when the first of the chores came, while any of that is left.
  std::unordered_map<Lane*, std::uint64_t> older_than_chores_;
  TimePoint last_launch_;
  TimePoint stay_warm_until_;
};

}  // namespace lull::daemon
