#pragma once

#include <deque>
#include <lull/options.hpp>

#include "daemon/schedule/rhythm.hpp"
#include "daemon/worker/commands.hpp"
#include "daemon/worker/flight.hpp"

namespace lull::daemon {

struct LaneOptions {
  QueueId id{};
  Wait wait = Wait::automatic;
  bool is_timed = false;
};

// One queue of one client: moves its records from the ring to the device. It belongs to the engine's thread.
class Lane {
 public:
  Lane(const Facilities& facilities, Tenant& tenant, std::shared_ptr<QueueResources> resources,
       const LaneOptions& options);

  const LaneOptions& options() const { return options_; }
  Flight& flight() { return flight_; }

  // The steps of one turn of the engine, in order. Those that return a bool tell whether anything changed.
  void look() { reader_.look(); }
  bool retire(TimePoint now);
  // Throws `protocol` on a malformed record.
  bool launch(TimePoint now, bool may_launch);
  // When the lane next needs a turn, if no doorbell or interrupt comes first. The engine itself wants to hear
  // of `also_wanted`.
  TimePoint watch(TimePoint now, std::uint64_t also_wanted);

  // Whether the client watches memory, and expects the worker to do the same.
  bool is_spinning(TimePoint now) const;

  // When the client's next job is expected soon after, if its rhythm is known.
  TimePoint warm_up_time() const { return warm_up_time_; }
  void warm_up(bool is_needed);

  // Holds `resource` until the records that have been read so far have finished.
  void keep_alive(std::shared_ptr<void> resource);

 private:
  bool has_records() const { return !tenant_.has_left && (!commands_.empty() || reader_.unread_bytes()); }
  bool is_ready(const Command& command) const;
  void take_step(TimePoint now, bool is_alone);
  void issue(const Command& command, const Launch& launch);
  void note_launch_times(std::uint64_t first, std::uint64_t last, TimePoint now);

  const Facilities& facilities_;
  Tenant& tenant_;
  const std::shared_ptr<QueueResources> resources_;
  const LaneOptions options_;
  RingLayout& ring_;
  Stream& stream_;

  RingReader reader_;
  Commands commands_;
  CostModel costs_;
  Rhythm rhythm_;
  std::deque<std::pair<std::uint64_t, std::shared_ptr<void>>> kept_;
  Flight flight_;
  bool is_between_jobs_ = true;
  bool is_backlogged_ = false;
  TimePoint last_activity_;
  TimePoint warm_up_time_ = never;
};

}  // namespace lull::daemon
