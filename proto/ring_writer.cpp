#include "proto/ring_writer.hpp"

#include <algorithm>

namespace lull {
namespace {

// Returns whether that changed it.
bool lower(std::atomic<std::uint64_t>& wish, std::uint64_t sequence) {
  for (std::uint64_t current = wish; current > sequence;)
    if (wish.compare_exchange_weak(current, sequence)) return true;
  return false;
}

}  // namespace

RingWriter::RingWriter(Doorbell& doorbell)
    : doorbell_(doorbell), memory_(SharedMemory::create("lull-ring", sizeof(RingLayout))) {
  header().wake_at = no_wish;
  header().notify_at = no_wish;
}

bool RingWriter::find_room(std::size_t bytes) {
  // Coming back here this often turns sequence numbers into positions at no cost to single jobs.
  constexpr std::size_t stride = ring_capacity / 32;
  const std::scoped_lock lock(*milestones_mutex_);
  if (milestones_.back().position != position_) milestones_.push_back({sequence_, position_});
  for (const std::uint64_t finished = header().finished;
       milestones_.size() > 1 && milestones_[1].sequence <= finished;)
    milestones_.pop_front();
  room_until_ = std::min(milestones_.front().position + ring_capacity, position_ + std::max(bytes, stride));
  return position_ + bytes <= room_until_;
}

RingWriter::Milestone RingWriter::oldest() const {
  const std::scoped_lock lock(*milestones_mutex_);
  return milestones_.front();
}

void RingWriter::pass_to(Milestone next) const {
  header().attention = Attention::needs_ringing;
  header().resume_at = next.position;
  header().started = next.sequence;
  header().finished = next.sequence;
  futex_bump(header().wakeups);
}

void RingWriter::block(std::uint64_t sequence, std::uint32_t wakeups_seen, TimePoint deadline,
                       bool rings) const {
  if (lower(header().wake_at, sequence) && rings) ring();
  if (header().finished < sequence) futex_wait(header().wakeups, wakeups_seen, deadline);
}

void RingWriter::ask_for_progress(std::uint64_t sequence) const {
  if (lower(header().notify_at, sequence)) ring();
}

}  // namespace lull
