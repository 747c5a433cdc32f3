#pragma once

#include <cstring>

#include "proto/ring.hpp"
#include "proto/shared_memory.hpp"

namespace lull {

// The client's end of a ring. One thread at a time may write; any may wait.
class RingWriter {
 public:
  explicit RingWriter(Doorbell& doorbell);

  int descriptor() const { return memory_.descriptor(); }
  RingLayout& layout() const { return memory_.as<RingLayout>(); }
  RingHeader& header() const { return layout().header; }

  std::uint64_t last_sequence() const { return sequence_; }

  bool has_room(std::size_t bytes) {
    if (position_ + bytes > room_until_) room_until_ = header().consumed.load() + ring_capacity;
    return position_ + bytes <= room_until_;
  }

  // Takes a whole record by its header, and returns its number. There must be room.
  std::uint64_t append(const RecordHeader& record) {
    last_ = layout().at(position_);
    std::memcpy(last_, &record, record.size);
    position_ += record.size;
    return ++sequence_;
  }

  // Hands over what was appended, as one job.
  void publish() {
    last_[offsetof(RecordHeader, ends_job)] = std::byte{1};
    header().written = position_;
    if (!header().needs_no_doorbell) doorbell_.ring();
  }

  // Asks the worker for a wake-up at `sequence`, and sleeps. May return early: also when `wakeups`, which
  // was `wakeups_seen` before the caller last looked, has changed.
  void block(std::uint64_t sequence, std::uint32_t wakeups_seen, TimePoint deadline) const;

  // Asks the worker for a `progress` message at `sequence`.
  void ask_for_progress(std::uint64_t sequence) const;

 private:
  Doorbell& doorbell_;
  SharedMemory memory_;
  std::uint64_t position_ = 0;
  std::uint64_t room_until_ = ring_capacity;
  std::uint64_t sequence_ = 0;
  std::byte* last_ = nullptr;
};

}  // namespace lull
