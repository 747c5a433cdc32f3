#pragma once

#include <cstring>
#include <deque>
#include <mutex>

#include "proto/ring.hpp"
#include "proto/shared_memory.hpp"

namespace lull {

// The client's end of a ring. One thread at a time may write; any may wait.
class RingWriter {
 public:
  // Between two jobs: the number of the record before, and the position of the one after.
  struct Milestone {
    std::uint64_t sequence = 0;
    std::uint64_t position = 0;
  };

  explicit RingWriter(Doorbell& doorbell);

  int descriptor() const { return memory_.descriptor(); }
  RingLayout& layout() const { return memory_.as<RingLayout>(); }
  RingHeader& header() const { return layout().header; }

  std::uint64_t last_sequence() const { return sequence_; }

  // Call it between jobs.
  bool has_room(std::size_t bytes) { return position_ + bytes <= room_until_ || find_room(bytes); }

  // The ring holds all records from here on, and those before have finished. Any thread may ask.
  Milestone oldest() const;

  // While no worker has the ring: ends all records before `next`, and has the next worker go on from there.
  void pass_to(Milestone next) const;
  // Gives back the records' memory and the descriptor. Nothing may be appended afterwards.
  void retire() { memory_.discard_from(offsetof(RingLayout, records)); }

  // Takes a whole record by its header, and returns its number. There must be room.
  std::uint64_t append(const RecordHeader& record) {
    last_ = next_record();
    std::memcpy(last_, &record, record.size);
    return advance(record.size);
  }

  // The same and `hand_over`, for a job of one record that was built where it lies.
  std::byte* next_record() const { return layout().at(position_); }
  std::uint64_t hand_over_built(std::size_t bytes) {
    const std::uint64_t sequence = advance(bytes);
    header().written.store(position_, std::memory_order_release);
    return sequence;
  }

  // Hands over what was appended, as one job, and has the worker look.
  void publish() {
    hand_over();
    ring_for_records();
  }

  // Its two halves, for a caller that has a lock to let go of between them.
  void hand_over() {
    last_[offsetof(RecordHeader, ends_job)] = std::byte{1};
    header().written.store(position_, std::memory_order_release);
  }

  // Returns whether the worker had to be woken.
  bool ring_for_records() const {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (header().attention == Attention::comes_back) return false;
    std::atomic_thread_fence(std::memory_order_seq_cst);
    return ring();
  }

  // Asks the worker for a wake-up at `sequence`, and sleeps. May return early: also when `wakeups`, which
  // was `wakeups_seen` before the caller last looked, has changed. Some workers need no doorbell for it.
  void block(std::uint64_t sequence, std::uint32_t wakeups_seen, TimePoint deadline, bool rings = true) const;

  // Asks the worker for a `progress` message at `sequence`.
  void ask_for_progress(std::uint64_t sequence) const;

 private:
  bool find_room(std::size_t bytes);

  std::uint64_t advance(std::size_t bytes) {
    // The worker was the last to read these lines.
    const std::byte* ahead = layout().at(position_ + 2048);
    prefetch_for_writing(ahead);
    prefetch_for_writing(ahead + 64);
    position_ += bytes;
    return ++sequence_;
  }

  static void prefetch_for_writing(const std::byte* address) {
#if defined(__x86_64__)
    asm("prefetchw %0" : : "m"(*address));
#else
    __builtin_prefetch(address, 1);
#endif
  }

  bool ring() const {
    if (header().attention == Attention::needs_rousing) ++doorbell_.rousings;
    // Waking takes the worker as long as a thousand jobs take to write.
    const std::uint32_t sleep = doorbell_.asleep;
    const std::atomic_ref rung_sleep(rung_sleep_);
    if (!sleep || sleep == rung_sleep.load(std::memory_order_relaxed)) return false;
    doorbell_.ring();
    rung_sleep.store(sleep, std::memory_order_relaxed);
    return true;
  }

  Doorbell& doorbell_;
  mutable std::uint32_t rung_sleep_ = 0;
  SharedMemory memory_;
  std::uint64_t position_ = 0;
  std::uint64_t room_until_ = 0;
  std::uint64_t sequence_ = 0;
  std::byte* last_ = nullptr;
  std::unique_ptr<std::mutex> milestones_mutex_ = std::make_unique<std::mutex>();
  std::deque<Milestone> milestones_{Milestone()};
};

}  // namespace lull
