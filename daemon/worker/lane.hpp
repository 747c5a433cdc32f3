#pragma once

#include <deque>
#include <lull/options.hpp>
#include <set>
#include <unordered_map>

#include "daemon/schedule/rhythm.hpp"
#include "daemon/schedule/tempo.hpp"
#include "daemon/worker/issuer.hpp"
#include "daemon/worker/stopwatch.hpp"

namespace lull::daemon {

struct LaneOptions {
  QueueId id{};
  Wait wait = Wait::automatic;
  bool is_timed = false;
  std::uint32_t priority = 0;
  Duration timeout{};  // none if 0
  std::string owner;
};

// One queue of one client: moves its records from the ring to the device. It belongs to the engine's thread.
class Lane {
 public:
  // A job that could go in one of the `Convoys`.
  struct Passenger {
    Lane* lane;
    const Launch* launch;
    Fusions* fusions;
    Load load;
  };

  Lane(const Facilities& facilities, Tenant& tenant, std::shared_ptr<QueueResources> resources,
       const LaneOptions& options);

  Tenant& tenant() const { return tenant_; }
  const LaneOptions& options() const { return options_; }
  Stream& stream() { return fan_.main(); }
  Flight& flight() { return flight_; }
  Stopwatch& stopwatch() { return stopwatch_; }
  bool has_records() const { return !tenant_.has_left && (!commands_.empty() || reader_.unread_bytes()); }

  // The steps of one turn of the engine, in order. Those that return a bool tell whether anything changed.
  void look(TimePoint now);
  bool retire(TimePoint now);
  bool launch(TimePoint now, bool may_launch);
  // When the lane next needs a turn, if no doorbell or interrupt comes first. The engine itself wants to hear
  // of `also_wanted`.
  TimePoint watch(TimePoint now, std::uint64_t also_wanted);

  // Whether a job has been launched in part, and its next record could follow.
  bool is_amid_job();
  // Meanwhile it launches only the rest of such jobs.
  void hold_new_jobs(bool holds) { starts_jobs_ = !holds; }

  // For convoys, between `retire` and `launch`.
  std::optional<Passenger> passenger();
  // Call it before the next `count` commands go to the device. Returns the last one's number.
  std::uint64_t announce(std::size_t count);
  void ride(std::shared_ptr<Stream> carrier, const Load& load, TimePoint now);

  // Whether it has been idle for long, and needs no turn until its client rouses the engine.
  bool doze(TimePoint now);

  // Whether the client watches memory, and expects the worker to do the same.
  bool is_spinning(TimePoint now) const;
  // The core that the client sleeps on while its last job runs, counted from 1, or else 0.
  std::uint32_t offered_core() const { return offered_core_; }

  // When the client's next job is expected soon after, if its rhythm is known.
  TimePoint warm_up_time() const { return warm_up_time_; }
  void warm_up(bool is_needed);

  // Skips the record, or leaves it to the `Warden` if it is on the device.
  void cancel(std::uint64_t sequence);
  // The same for all kernels that have been submitted.
  void cancel_all();

  // Whether a kernel that passed the tenant's gate is still on the device.
  bool has_gated_kernel() const { return pass_.last_kernel != 0; }

  // Holds `resource` until the records that have been read so far have finished.
  void keep_alive(std::shared_ptr<void> resource);

 private:
  // Whether there is a pending command. A malformed record expels the client.
  bool has_commands();
  void skip_cancelled();
  bool is_ready(const Command& command) const {
    return command.kind != RecordKind::after || is_wait_over(command);
  }
  bool is_wait_over(const Command& wait) const;
  // Whether the next command needs the gate's leave. What is launched in part is finished for a drain.
  bool is_gated() const {
    return tenant_.gate && starts_jobs_ && commands_.pending().front().kind == RecordKind::launch;
  }
  bool passes_gate(TimePoint now);
  void take_gated_step(TimePoint now, bool is_alone);
  // Whether what the next command prints would reach this client.
  bool has_console();
  bool holds_one_job() const;
  void take_step(TimePoint now, bool is_alone);
  Trial tune(Tuner& tuner, Plan& plan);
  void pop(std::size_t count, TimePoint now);
  void note_arrival(const Command& lone_job, TimePoint now);
  void end_batch_before(const Load& next, bool waits);
  // Null if this queue has nothing, or nothing new, to wait for.
  Fence* fence_for(const Command& wait);
  void refuse(std::size_t index, const Error& error);
  void note_launch_times(std::size_t count, TimePoint now);

  const Facilities& facilities_;
  Tenant& tenant_;
  const std::shared_ptr<QueueResources> resources_;
  const LaneOptions options_;
  RingLayout& ring_;

  RingReader reader_;
  Commands commands_;
  CostModel costs_;
  Batcher batcher_;
  Fan fan_;
  Issuer issuer_;
  Rhythm rhythm_;
  Tempo tempo_;
  std::deque<std::pair<std::uint64_t, std::shared_ptr<void>>> kept_;
  Flight flight_;
  Stopwatch stopwatch_{flight_};
  std::set<std::uint64_t> to_skip_;  // beyond the pending commands
  std::unordered_map<const Lane*, std::uint64_t> awaited_already_;
  std::uint64_t feeds_others_until_ = 0;
  Gate::Pass pass_;
  Console::Lease console_lease_;
  std::uint64_t prints_until_ = 0;
  std::uint32_t offered_core_ = 0;
  bool is_between_jobs_ = true;
  bool starts_jobs_ = true;
  Attention attention_ = Attention::needs_ringing;
  TimePoint second_look_ = never;
  TimePoint last_activity_ = Clock::now();
  TimePoint warm_up_time_ = never;
};

}  // namespace lull::daemon
