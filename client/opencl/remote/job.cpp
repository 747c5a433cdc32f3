#include "client/opencl/remote/job.hpp"

#include <thread>

#include "client/opencl/remote/connection.hpp"

namespace lull::remote {

cl_ulong now() { return Duration(Clock::now().time_since_epoch()).count(); }

std::optional<Error> Job::failure() const try {
  connection_->core->throw_if_inherited();
  detail::Lane& lane = track_->lane;
  if (!lane.has_finished(last_)) connection_->session.link().throw_if_lost();
  track_->catch_up(last_);
  if (lane.holds_anything()) {
    const detail::Lock lock(connection_->core->mutex());
    lane.let_go();
  }
  return lane.refusal_among(first_, last_);
} catch (const Error& error) {
  return error;
}

bool Job::has_ended() const {
  return !track_ || connection_->core->is_inherited() || track_->lane.has_ended(last_);
}

cl_int Job::status() const {
  if (!has_ended())
    return track_->lane.has_started(first_) && track_->lane.has_finished(first_ - 1) ? CL_RUNNING
                                                                                     : CL_SUBMITTED;
  const std::optional<Error> error = track_ ? failure() : std::nullopt;
  return error ? status_of(*error) : CL_COMPLETE;
}

cl_int Job::wait() const {
  try {
    if (!has_ended()) track_->lane.wait(last_);
  } catch (const Error& error) {
    return status_of(error);
  }
  return status();
}

// Nothing wakes us for this. The worker notes a record's launch after the driver's call.
void Job::await_acceptance() const {
  detail::Lane& lane = track_->lane;
  for (const TimePoint start = Clock::now(); !has_ended() && lane.timing(last_).sequence < last_;) {
    // The longest steps are for a client that is paused.
    const Duration waited = Clock::now() - start;
    std::this_thread::sleep_for(
        std::clamp<Duration>(waited / 8, 50us, std::clamp<Duration>(waited / 256, 10ms, 250ms)));
  }
  if (lane.refusal_among(last_, last_)) lane.throw_if_refused(last_);
}

Times Job::times() const { return times_ && status() <= CL_COMPLETE ? *times_ : Times{}; }

std::string Job::reason() const {
  const std::optional<Error> error = track_ && has_ended() ? failure() : std::nullopt;
  return error ? error->what() : "";
}

void Watcher::sleep(std::span<const Job> jobs) {
  for (;;) {
    const std::uint32_t seen = progress;
    if (is_woken_.exchange(false)) return;
    for (const Job& job : jobs) {
      if (job.has_ended()) return;
      job.track_->lane.ask_for_progress_at(job.last_);
    }
    futex_wait(progress, seen, never);
  }
}

void Watcher::wake() {
  if (!is_woken_.exchange(true)) futex_bump(progress);
}

}  // namespace lull::remote
