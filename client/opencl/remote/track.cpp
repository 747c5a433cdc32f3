#include "client/opencl/remote/track.hpp"

#include "client/opencl/remote/connection.hpp"

namespace lull::remote {

void Track::add(Epilogue epilogue) {
  const std::scoped_lock lock(connection_.finishing);
  if (epilogue.staged) connection_.staged_bytes += epilogue.staged->bytes;
  if (epilogue.destination) ++reads_;
  if (epilogues_.empty()) first_due_ = epilogue.sequence;
  epilogues_.push_back(std::move(epilogue));
}

void Track::catch_up(std::uint64_t sequence) {
  if (const std::uint64_t due = first_due_; due > sequence || !lane.has_finished(due)) return;
  const std::scoped_lock lock(connection_.finishing);
  run_until(no_wish);
}

// NOLINTNEXTLINE(misc-no-recursion): waits lead only to older records
void Track::run_until(std::uint64_t sequence) {
  while (first_due_ <= sequence && lane.has_finished(first_due_)) {
    Epilogue& epilogue = epilogues_.front();
    if (Track* other = epilogue.awaited) {
      // It has ended on the device, so this is brief.
      other->lane.wait(epilogue.awaited_sequence);
      other->run_until(epilogue.awaited_sequence);
    }
    run(epilogue);
    epilogues_.pop_front();
    first_due_ = epilogues_.empty() ? no_wish : epilogues_.front().sequence;
  }
}

void Track::run(Epilogue& epilogue) {
  const auto& [sequence, destination, staged] =
      std::tie(epilogue.sequence, epilogue.destination, epilogue.staged);
  if (staged && destination && !lane.refusal_among(sequence, sequence))
    copy_box(*connection_.core, {staged->block->host_address(), Layout(destination->layout.extent)},
             *destination);
  if (staged) connection_.staged_bytes -= staged->bytes;
  if (destination) --reads_;
  if (epilogue.may_have_printed) connection_.printout.pass_on();
  if (epilogue.awaited_times) last_end_ = std::max(last_end_, epilogue.awaited_times->end);
  if (epilogue.times) stamp(epilogue);
}

void Track::stamp(const Epilogue& epilogue) {
  Times& times = *epilogue.times;
  cl_ulong took = times.end - times.start;
  if (const RecordTiming& timing = lane.timing(epilogue.sequence);
      epilogue.is_measured && timing.running >= 0) {
    times.start = std::max<std::int64_t>(cl_long(times.start), timing.started);
    took = timing.running;
  }
  times.start = std::max(times.start, last_end_);
  last_end_ = times.end = times.start + took;
}

std::uint64_t Track::last_read_into(const HostBox& box, bool only_staged) const {
  if (!reads_) return 0;
  const std::scoped_lock lock(connection_.finishing);
  const auto found = std::find_if(epilogues_.rbegin(), epilogues_.rend(), [&](const Epilogue& each) {
    return each.destination && each.destination->overlaps(box) && (each.staged || !only_staged);
  });
  return found == epilogues_.rend() ? 0 : found->sequence;
}

}  // namespace lull::remote
