#pragma once

#include <deque>
#include <unordered_map>
#include <unordered_set>

#include "daemon/link/event_loop.hpp"
#include "daemon/worker/lane.hpp"

namespace lull::daemon {

// Driver calls that wait for every running kernel and hold up all launches meanwhile. They run once the
// device has drained. While a queue's long kernel delays that, the others go on. It belongs to the engine's
// thread.
class Chores {
 public:
  bool empty() const { return tasks_.empty() && !is_closed_; }
  void add(Task task) { tasks_.push_back(std::move(task)); }
  // From now on lanes only finish the jobs that they have begun, and it never counts as empty.
  void close() { is_closed_ = true; }
  bool is_closed() const { return is_closed_; }

  // Call it after the lanes have retired what they can. Returns whether any chore ran.
  bool run_if_drained(std::span<Lane* const> lanes, TimePoint now);
  // When to call that again, if nothing else happens.
  TimePoint deadline() const { return standstill_ends_; }

  bool let_launch(Lane& lane) const;
  // The sequence number whose end the engine must hear of, or `no_wish`.
  std::uint64_t wanted_from(Lane& lane) const;

 private:
  void review_standstill(std::span<Lane* const> lanes, TimePoint now);

  std::deque<Task> tasks_;
  bool is_draining_ = false;
  bool is_closed_ = false;
  // What each lane had in flight when the drain began, while any of that is left.
  std::unordered_map<Lane*, std::uint64_t> older_;
  // Then nobody launches. Lanes that outlast this standstill are barred, and become the older ones.
  TimePoint standstill_ends_ = never;
  std::unordered_set<const Lane*> barred_;
};

}  // namespace lull::daemon
