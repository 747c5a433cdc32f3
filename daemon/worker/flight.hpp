#pragma once

#include <deque>

#include "daemon/device/device.hpp"
#include "daemon/link/worker_counters.hpp"
#include "daemon/schedule/cost_model.hpp"
#include "daemon/schedule/lookout.hpp"
#include "daemon/worker/console.hpp"
#include "daemon/worker/fan.hpp"
#include "daemon/worker/fence_waiter.hpp"
#include "daemon/worker/herald.hpp"
#include "daemon/worker/tuner.hpp"
#include "proto/ring.hpp"

namespace lull::daemon {

// What all lanes of a worker share.
struct Facilities {
  const DeviceTraits& traits;
  Doorbell& doorbell;
  WorkerCounters& counters;
  Console& console;
  std::size_t busy_lanes = 0;
};

// The part of one queue that is on the device: batches of commands, each ended by a mark. It publishes their
// ends to the client, and arranges for the engine to hear of them when somebody cares.
class Flight {
 public:
  // Commands that went to the device together.
  struct Step {
    std::uint64_t sequence = 0;  // of its last record
    std::uint32_t jobs = 0;
    Load load;
    JobKey key;
    bool is_timed = false;         // then it ends its batch
    std::shared_ptr<Fence> timer;  // if it was not timed on the main stream
    bool has_output = false;       // it prints, or writes to the host
    Trial trial;
  };

  // With `reports_times`, the client sees a record finish only after its time is in the ring.
  Flight(const Facilities& facilities, Fan& fan, RingLayout& ring, CostModel& costs, bool reports_times);

  bool is_empty() const { return batches_.empty() && !open_; }
  const Load& load() const { return load_; }
  const Load* open_load() const { return open_ ? &open_->load : nullptr; }
  bool has_open_jobs() const { return open_ && open_->jobs; }
  std::uint64_t launched() const { return launched_; }
  std::uint64_t retired() const { return retired_; }
  const std::optional<Lookout>& lookout() const { return lookout_; }
  // Where the oldest batch ends. There must be one.
  std::uint64_t front() const { return batches_.front().sequence; }

  // Call it before each step. With `has_neighbours`, other queues may come to wait for this one's batches.
  void prepare(bool has_neighbours);
  void add(const Step& step, TimePoint now);
  void end_batch();
  // For an empty flight: a step that is on another stream, with its mark.
  void add_carried(const Step& step, std::shared_ptr<Stream> carrier, TimePoint now);

  // Forgets the batches that have finished. Returns whether there were any.
  bool retire(TimePoint now);

  // Sees to it that the client gets its wake-up, and that the engine wakes once `sequence` has finished or
  // the device has faulted: by interrupt, or else at the time returned.
  TimePoint watch(std::uint64_t sequence, TimePoint now);

  // The sequence number at whose end a full window should be topped up.
  std::uint64_t refill_point() const;

  // A fence at or after a launched `sequence`, null if that has retired, and how far it reaches.
  std::pair<Fence*, std::uint64_t> fence_after(std::uint64_t sequence);

 private:
  struct Batch {
    std::uint64_t sequence = 0;
    std::uint32_t jobs = 0;
    Load load;
    std::optional<JobKey> timed_key;
    Trial trial;
    std::shared_ptr<Fence> timer;
    std::shared_ptr<Fence> fence;
    bool interrupts = false;
    bool has_output = false;
    bool is_relayed = false;  // the worker publishes its end
    std::shared_ptr<Stream> carrier;
  };

  std::deque<Batch>::iterator batch_of(std::uint64_t sequence);
  bool leaves_end_to_device(const Batch& batch) const;
  // The number up to which batches are known to have ended, other than by their own fences.
  std::uint64_t seen_finished();
  void hand_end_to_device();
  void fence_tail(bool interrupting);
  // When to see next whether the device has faulted, for a flight whose end it is to write.
  TimePoint watch_for_faults(TimePoint now);
  // Returns whether an interrupt will come for this batch or an earlier one.
  bool arm(Batch& batch);
  TimePoint watch_by_herald(std::uint64_t sequence, TimePoint now);
  void publish(std::uint64_t sequence);
  void publish_early(std::uint64_t sequence);

  const Facilities& facilities_;
  Fan& fan_;
  RingLayout& ring_;
  CostModel& costs_;
  const bool reports_times_;
  const bool device_publishes_;

  std::deque<Batch> batches_;
  std::optional<Batch> open_;
  Load load_;
  Load since_interrupt_;
  std::uint64_t launched_ = ring_.header.started;
  std::uint64_t retired_ = launched_;
  TimePoint front_started_;  // no later than it really did
  TimePoint last_seen_busy_;
  TimePoint last_progress_;
  std::optional<Lookout> lookout_;  // if the device can only be polled
  FenceWaiter waiter_;
  std::optional<Herald> herald_;  // in its place, if the device calls back
};

}  // namespace lull::daemon
