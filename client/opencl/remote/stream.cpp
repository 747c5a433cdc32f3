#include "client/opencl/remote/stream.hpp"

namespace lull::remote {

Stream::Stream(const Device& device, const QueueOptions& options)
    : connection_(device.connection()),
      track_(connection_->borrow_track({options.wait, options.is_profiled, true, options.priority})) {
  // Of the queue that had the track before.
  take_failure();
}

Stream::~Stream() {
  if (connection_->core->is_inherited()) return;
  const detail::Lock lock(connection_->core->mutex());
  connection_->session.return_lane(track_.lane);
}

cl_int Stream::take_failure() try {
  connection_->core->throw_if_inherited();
  track_.lane.throw_unreported();
  return CL_SUCCESS;
} catch (const Error& error) {
  return status_of(error);
}

Stream::Turn Stream::take_turn() {
  connection_->throw_if_unusable();
  return Turn(mutex_);
}

Stream::Turn Stream::take_turn_when_idle() {
  detail::Lane& lane = track_.lane;
  Turn turn = take_turn();
  if (const std::uint64_t last = lane.last_sequence(); !lane.has_finished(last)) {
    turn.unlock();
    lane.wait(last);
    turn.lock();
    lane.wait(lane.last_sequence());
  }
  track_.catch_up();
  return turn;
}

bool Stream::is_idle() {
  if (!track_.lane.has_finished(track_.lane.last_sequence())) return false;
  track_.catch_up();
  return true;
}

Job Stream::submit(const RecordHeader& record, Epilogue epilogue) {
  const std::uint64_t sequence = track_.lane.last_sequence() + 1;
  Job result = job(sequence, sequence, epilogue, 0);
  epilogue.is_measured = true;
  append(record, std::move(epilogue));
  return result;
}

void Stream::after(const Job& job) {
  if (!job.track_ || job.track_ == &track_) return;
  // Asking also finishes it, and a job that has ended cannot end after one that is yet to come.
  if (job.status() <= CL_COMPLETE) return;
  append(AfterRecord{.queue = job.track_->lane.id(), .sequence = job.last_}.header,
         {.awaited = job.track_, .awaited_sequence = job.last_, .awaited_times = job.times_});
}

Job Stream::mark(cl_ulong start, Epilogue epilogue) {
  epilogue.sequence = track_.lane.last_sequence();
  Job result = job(epilogue.sequence + 1, epilogue.sequence, epilogue, start);
  track_.catch_up();
  if (!epilogue.is_empty()) track_.add(std::move(epilogue));
  return result;
}

Job Stream::job(std::uint64_t first, std::uint64_t last, Epilogue& epilogue, cl_ulong start) const {
  Job result;
  result.connection_ = connection_;
  result.track_ = &track_;
  result.first_ = first;
  result.last_ = last;
  if (const cl_ulong end = stamp())
    result.times_ = epilogue.times = std::make_shared<Times>(Times{start ? start : end, end});
  return result;
}

void Stream::make_room(std::size_t bytes) {
  detail::Lane& lane = track_.lane;
  // The worker must not write over a timing that is still wanted.
  if (const std::uint64_t due = track_.first_due();
      lane.kind().is_timed && due != no_wish && lane.last_sequence() + 1 >= due + kept_timings)
    lane.wait(due + kept_timings / 2);
  while (!lane.has_room(bytes)) lane.wait(lane.halfway());
  track_.catch_up();
}

void Stream::append(const RecordHeader& record, Epilogue epilogue) {
  detail::Lane& lane = track_.lane;
  make_room(record.size);
  epilogue.sequence = lane.last_sequence() + 1;
  if (!epilogue.is_empty()) track_.add(std::move(epilogue));
  {
    const detail::Lock lock(connection_->core->mutex());
    lane.append(record);
    lane.publish();
  }
  lane.ring();
}

}  // namespace lull::remote
