#include "daemon/worker/lane.hpp"

#include <algorithm>

namespace lull::daemon {
namespace {

// How long after its last job a spinning client still counts as active.
constexpr Duration spinning_grace = 5ms;
constexpr std::size_t usual_record_bytes = 128;

}  // namespace

Lane::Lane(const Facilities& facilities, Tenant& tenant, std::shared_ptr<QueueResources> resources,
           const LaneOptions& options)
    : facilities_(facilities),
      tenant_(tenant),
      resources_(std::move(resources)),
      options_(options),
      ring_(resources_->ring.as<RingLayout>()),
      stream_(*resources_->stream),
      reader_(ring_),
      commands_(tenant, facilities.traits),
      flight_(facilities, stream_, ring_, costs_, options.is_timed) {}

bool Lane::retire(TimePoint now) {
  const bool has_retired = flight_.retire(now);
  if (has_retired) last_activity_ = now;
  while (!kept_.empty() && kept_.front().first <= flight_.retired()) kept_.pop_front();

  RingHeader& header = ring_.header;
  header.wake_if_wished();
  if (header.notify_at <= flight_.retired()) {
    header.notify_at = no_wish;
    tenant_.tell_progress();
  }
  return has_retired;
}

bool Lane::launch(TimePoint now, bool may_launch) {
  const std::uint64_t before = flight_.launched();
  const bool was_idle = flight_.is_empty();
  std::optional<JobKey> lone_job;
  while (may_launch && has_records() && has_room(flight_.load())) {
    if (commands_.empty()) commands_.refill(reader_);
    const auto pending = commands_.pending();
    if (!is_ready(pending.front())) break;
    if (was_idle && flight_.launched() == before && !reader_.unread_bytes() &&
        std::none_of(pending.begin(), pending.end() - 1, [](const Command& each) { return each.ends_job; }))
      lone_job = pending.back().key;
    take_step(now, lone_job.has_value());
  }
  flight_.end_batch();

  const bool has_launched = flight_.launched() != before;
  if (has_launched) last_activity_ = now;
  if (lone_job && options_.wait == Wait::automatic) warm_up_time_ = rhythm_.arrived(*lone_job, now);

  if (is_backlogged_ == has_records()) return has_launched;
  is_backlogged_ = !is_backlogged_;
  ring_.header.needs_no_doorbell = is_backlogged_;
  // What was written without a doorbell needs another look.
  return true;
}

bool Lane::is_ready(const Command& command) const {
  return !command.awaited || command.awaited->flight_.launched() >= command.awaited_sequence;
}

void Lane::take_step(TimePoint now, bool is_alone) {
  const Command& command = commands_.pending().front();
  Flight::Step step{.sequence = flight_.launched() + 1, .load = {.calls = 1}, .key = command.key};
  if (command.kind != RecordKind::after) {
    const CostModel::Estimate estimate = costs_.estimate(step.key, now, is_alone);
    step.load = estimate.load;
    step.is_timed =
        estimate.wants_timing || options_.is_timed || (is_alone && facilities_.traits.times_for_free);
  }

  if (const Load* batch = flight_.open_load(); batch && is_between_jobs_) {
    const std::uint64_t backlog =
        flight_.load().calls + commands_.size() + reader_.unread_bytes() / usual_record_bytes;
    const bool is_awaited = ring_.header.wake_at.load(std::memory_order_relaxed) == flight_.launched();
    if (is_awaited || ends_batch(*batch, step.load, backlog)) flight_.end_batch();
  }
  flight_.prepare(tenant_.lanes.size() > 1);

  WorkerCounters& counters = facilities_.counters;
  const bool is_kernel = command.kind == RecordKind::launch;
  ring_.header.started.store(step.sequence, std::memory_order_release);
  counters.jobs_started.fetch_add(is_kernel, std::memory_order_relaxed);
  try {
    if (step.is_timed) stream_.start_timer();
    issue(command, commands_.launches().front());
    step.jobs = is_kernel;
  } catch (const Error& error) {
    if (error.code() == ErrorCode::device_lost || error.code() == ErrorCode::internal) throw;
    tenant_.tell_refused(options_.id, step.sequence, error);
    ++ring_.header.refusals;
    counters.jobs_refused += is_kernel;
  }
  note_launch_times(flight_.launched() + 1, step.sequence, now);
  is_between_jobs_ = command.ends_job;
  commands_.pop(1);
  flight_.add(step, now);
}

void Lane::issue(const Command& command, const Launch& launch) {
  switch (command.kind) {
    case RecordKind::launch:
      if (is_empty(launch.shape)) return;
      stream_.launch(launch);
      facilities_.counters.launches.fetch_add(1, std::memory_order_relaxed);
      return;
    case RecordKind::copy:
      if (command.to.size) stream_.copy(command.from, command.to);
      return;
    case RecordKind::zero:
      if (command.to.size) stream_.zero(command.to);
      return;
    case RecordKind::after:
      if (command.awaited == this) return;
      if (Fence* fence = command.awaited->flight_.fence_after(command.awaited_sequence))
        stream_.wait_for(*fence);
      return;
  }
}

void Lane::note_launch_times(std::uint64_t first, std::uint64_t last, TimePoint now) {
  for (std::uint64_t sequence = first; sequence <= last; ++sequence) {
    RecordTiming& timing = ring_.timing(sequence);
    timing.sequence.store(0, std::memory_order_relaxed);
    timing.launched.store(now.time_since_epoch().count(), std::memory_order_release);
    timing.running.store(-1, std::memory_order_release);
    timing.sequence.store(sequence, std::memory_order_release);
  }
}

TimePoint Lane::watch(TimePoint now, std::uint64_t also_wanted) {
  if (flight_.is_empty()) return never;
  std::uint64_t wanted = std::min({also_wanted, ring_.header.wake_at.load(), ring_.header.notify_at.load()});
  if (tenant_.has_left) wanted = std::min(wanted, flight_.launched());
  if (!kept_.empty()) wanted = std::min(wanted, kept_.front().first);
  if (is_backlogged_ && !has_room(flight_.load())) wanted = std::min(wanted, flight_.refill_point());
  return flight_.watch(wanted, now);
}

bool Lane::is_spinning(TimePoint now) const {
  const bool watches_memory = options_.wait == Wait::spin || options_.wait == Wait::yield;
  return watches_memory && !tenant_.has_left &&
         (!flight_.is_empty() || now < last_activity_ + spinning_grace);
}

void Lane::warm_up(bool is_needed) {
  warm_up_time_ = never;
  if (is_needed && !tenant_.has_left) stream_.warm_up();
}

void Lane::keep_alive(std::shared_ptr<void> resource) {
  const std::uint64_t last_read = flight_.launched() + commands_.size();
  if (last_read > flight_.retired()) kept_.emplace_back(last_read, std::move(resource));
}

}  // namespace lull::daemon
