#pragma once

#include <lull/options.hpp>
#include <lull/queue.hpp>
#include <map>
#include <memory>

#include "client/src/interruptions.hpp"
#include "client/src/refusals.hpp"
#include "client/src/waiting_habit.hpp"
#include "proto/ring_writer.hpp"

namespace lull::detail {

class Session;

struct LaneKind {
  Wait wait = Wait::automatic;
  bool is_timed = false;
  // The OpenCL driver's, whose refusals concern only their own jobs.
  bool is_forwarded = false;
  std::uint32_t priority = 0;

  bool operator==(const LaneKind&) const = default;
};

// One ring and its stream in the worker. It lives as long as its session, and serves one queue after another.
class Lane {
 public:
  Lane(Session& session, QueueId id, LaneKind kind);

  Session& session() const { return session_; }
  QueueId id() const { return id_; }
  LaneKind kind() const { return kind_; }
  int descriptor() const { return ring_.descriptor(); }
  const RingWriter& writer() const { return ring_; }
  Interruptions& interruptions() { return interruptions_; }

  // These need the client's lock.

  std::uint64_t last_sequence() const { return ring_.last_sequence(); }
  bool has_room(std::size_t bytes) { return ring_.has_room(bytes); }
  Position append(const RecordHeader& record) {
    if (has_finished(last_sequence())) begin_burst();
    burst_key_ = burst_key_.then(record.key);
    return {this, ring_.append(record)};
  }
  // For a `Streak`, which builds its records in place and tells of them later.
  std::byte* next_record() const { return ring_.next_record(); }
  std::uint64_t append_built_job(std::size_t bytes) { return ring_.hand_over_built(bytes); }
  void note_repeats(JobKey key, std::uint64_t count) {
    burst_key_ = burst_key_.then({mix(key.kernel, count), mix(key.shape, count), mix(key.arguments, count)});
  }
  // Appends a wait for a record of another lane, unless one is implied already.
  void append_wait(Position awaited);
  // Appends the wait with which a job goes on from another lane.
  void continue_from(Position so_far);
  // Hands over a job. The worker may not look until `ring` is called.
  void publish() { ring_.hand_over(); }

  // Whose end leaves about half the ring free.
  std::uint64_t halfway() const;

  // Keeps something alive until `sequence` has finished and `let_go` is called.
  void hold(std::uint64_t sequence, std::shared_ptr<void> thing);
  void let_go();
  bool holds_anything() const { return holds_anything_; }

  // Has the client's descriptor turn readable when a record finishes after this call.
  void ask_for_progress();

  // These must not have it.

  // Call it after publishing.
  void ring() {
    if (ring_.ring_for_records()) rung_at_ = Clock::now();
  }

  bool has_finished(std::uint64_t sequence) const { return ring_.header().finished >= sequence; }
  bool has_started(std::uint64_t sequence) const { return ring_.header().started >= sequence; }
  // Also true once the session is lost.
  bool has_ended(std::uint64_t sequence) const;
  // Returns false at the deadline. Throws if the session is lost first.
  bool wait(std::uint64_t sequence, TimePoint deadline = never);
  // Watches for an end that is expected within `patience`, which spares the worker from waking for it.
  void nap_until_ended(std::uint64_t sequence, Duration patience) const;
  void throw_if_refused(std::uint64_t sequence);
  void throw_unreported();
  // Of one of these records, which have finished.
  std::optional<Error> refusal_among(std::uint64_t first, std::uint64_t last);
  // Has the worker send `progress` once it has finished.
  void ask_for_progress_at(std::uint64_t sequence) const { ring_.ask_for_progress(sequence); }
  const RecordTiming& timing(std::uint64_t sequence) const { return ring_.layout().timing(sequence); }
  JobTimes times(std::uint64_t sequence, TimePoint submitted) const;

  // For the link's thread.
  void note_refusal(std::uint64_t sequence, const Error& error);
  // Once the worker is gone. Returns false if it has not said which records it refused.
  bool reconcile_refusals();
  // Of the session.
  void close_refusals() { refusals_.close(); }
  void give_up_ring() { ring_.retire(); }
  void note_loss();

  // Whether a program's own queue uses it, so that its progress is of interest.
  bool is_visible = false;

 private:
  void begin_burst();

  Session& session_;
  const QueueId id_;
  const LaneKind kind_;
  RingWriter ring_;
  Refusals refusals_;
  Interruptions interruptions_;

  // All that has been written since the lane was last seen idle is predicted as one.
  JobKey burst_key_;
  TimePoint burst_start_;
  std::atomic<TimePoint> rung_at_;
  WaitingHabit habit_;

  Position last_awaited_;
  std::multimap<std::uint64_t, std::shared_ptr<void>> held_;
  std::atomic<bool> holds_anything_ = false;
};

}  // namespace lull::detail
