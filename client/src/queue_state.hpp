#pragma once

#include "client/src/streak.hpp"

namespace lull::detail {

// An array that a kernel gets.
struct ArrayArgument {
  ArrayArgument(std::size_t index, Span span, bool writes) : index(index), span(span), writes(writes) {}
  std::size_t index;
  Span span;
  bool writes;
};

// Turns jobs into records. It borrows its lanes from the session of the last job.
class QueueState {
 public:
  // A visible queue is a program's own, and not one that lull makes for a blocking call.
  QueueState(std::shared_ptr<Core> core, const QueueOptions& options, bool is_visible);
  QueueState(const QueueState&) = delete;
  ~QueueState();

  const std::shared_ptr<Core>& core() const { return core_; }

  // Of a visible queue.
  const SoloSharedPtr<Core>& core_for_jobs() const { return core_for_jobs_; }
  Streak& streak() { return streak_; }

  // Returns nothing if it would have to wait for room and may not.
  std::optional<Ticket> launch(const LoadedKernel& kernel, std::span<const Argument> arguments,
                               LaunchBuilder& launch, std::span<const ArrayArgument> arrays, bool may_wait);
  Ticket copy(const Span& from, const Span& to);
  void after(Position position);
  void hold_until(Session& session, TimePoint time);
  Ticket last() const;
  void wait();

  // Lets other queues have its lanes until its next job.
  void return_lanes();

 private:
  // Appends a wait or an until record, unless `is_over` by the time that there is room.
  template <class IsOver>
  void append_hold(Session& session, const RecordHeader& record, IsOver is_over);

  // Jobs with large host arrays send their transfers through lanes of their own, to overlap with the kernels.
  enum Role { kernels, uploads, downloads };

  // Host arrays that go to the device in one piece.
  struct Parcel {
    Span on_host;
    std::uint64_t scratch_offset;
  };

  using Scratch = std::vector<std::shared_ptr<Allocation>>;

  // Jobs that may be fused are spared a reading of the clock.
  bool keeps_times() const { return !is_unordered_ || kind_.is_timed; }

  // Whether the job is its kernel's record alone, with nothing to move, zero or wait for.
  bool is_straightforward(Session& session, const RecordHeader& record,
                          std::span<const ArrayArgument> arrays) const;
  std::optional<Ticket> launch_in_steps(Lock& lock, Session& session, LaunchBuilder& launch,
                                        std::span<const ArrayArgument> arrays, bool may_wait);

  // These may let go of the lock for a while, and then return false.
  bool bind(Lock& lock, Session& session, Role role);
  bool reach(Lock& lock, Session& session, const Span& span, bool writes);
  bool reserve_scratch(Lock& lock, Session& session, std::uint64_t bytes);
  bool make_room(Lock& lock, const JobDraft& draft);

  static std::uint64_t pack(std::span<const ArrayArgument> arrays, Few<Parcel>& parcels);
  Span in_scratch(const Span& on_host, const Few<Parcel>& parcels) const;
  // Lets go of the lock.
  Ticket commit(Lock& lock, JobDraft& draft);
  void return_lanes(const Lock& lock);

  const std::shared_ptr<Core> core_;
  const SoloSharedPtr<Core> core_for_jobs_;
  const LaneKind kind_;
  const bool is_unordered_;
  const bool is_visible_;

  // Guarded by the client's lock.
  Session* session_ = nullptr;
  std::array<Lane*, 3> lanes_{};
  Ticket last_;
  std::uint32_t last_shape_key_ = 0;
  Streak streak_{*core_, last_};
  Position last_wait_;  // of those that `after` has appended
  // Where host arrays lie on the device while their kernel runs. The first is the one to use next.
  Scratch scratch_ = Scratch(1);
};

}  // namespace lull::detail
