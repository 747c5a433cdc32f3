#include "client/src/lane.hpp"

#include <sched.h>

#include <thread>

#include "client/src/core.hpp"
#include "proto/vigil.hpp"

namespace lull::detail {

Lane::Lane(Session& session, QueueId id, LaneKind kind)
    : session_(session), id_(id), kind_(kind), ring_(session.doorbell()) {}

void Lane::begin_burst() {
  burst_key_ = {};
  burst_start_ = Clock::now();
  ring_.header().offered_core.store(habit_.will_sleep_at_once() ? ::sched_getcpu() + 1 : 0,
                                    std::memory_order_relaxed);
}

void Lane::append_wait(Position awaited) {
  if (!awaited.lane || awaited.lane == this || awaited.lane->has_ended(awaited.sequence)) return;
  if (awaited.lane == last_awaited_.lane && awaited.sequence <= last_awaited_.sequence) return;
  last_awaited_ = awaited;
  append(AfterRecord{.queue = awaited.lane->id(), .sequence = awaited.sequence}.header);
}

void Lane::continue_from(Position so_far) {
  last_awaited_ = so_far;
  AfterRecord wait{.queue = so_far.lane->id(), .sequence = so_far.sequence};
  wait.header.continues_job = true;
  append(wait.header);
}

std::uint64_t Lane::halfway() const { return (ring_.header().finished + last_sequence() + 1) / 2; }

void Lane::hold(std::uint64_t sequence, std::shared_ptr<void> thing) {
  if (has_ended(sequence)) return;
  held_.emplace_hint(held_.end(), sequence, std::move(thing));
  holds_anything_ = true;
}

void Lane::let_go() {
  while (!held_.empty() && has_ended(held_.begin()->first)) held_.erase(held_.begin());
  holds_anything_ = !held_.empty();
}

void Lane::ask_for_progress() { ring_.ask_for_progress(ring_.header().finished + 1); }

bool Lane::has_ended(std::uint64_t sequence) const {
  return has_finished(sequence) || session_.link().is_lost();
}

bool Lane::wait(std::uint64_t sequence, TimePoint deadline) {
  if (has_finished(sequence)) return true;

  std::optional<Vigil> vigil;
  // On a CPU device the thread that ends the job wakes us, and naps would take its core.
  if (kind_.wait == Wait::automatic && !session_.uses_host_memory()) {
    const Lock lock(session_.core().mutex());
    if (sequence == last_sequence()) vigil.emplace(session_.predictor(), burst_key_, burst_start_);
  }

  const Duration delay = vigil ? Clock::now() - rung_at_.load() : Duration::max();
  std::optional<PunctualTimers> punctual;
  bool has_blocked = false;
  for (;;) {
    const std::uint32_t wakeups = ring_.header().wakeups;
    const bool was_lost = session_.link().is_lost();
    const TimePoint now = Clock::now();
    if (has_finished(sequence)) break;
    if (was_lost) session_.link().throw_if_lost();
    if (now >= deadline) return false;

    const std::optional<TimePoint> look = vigil ? vigil->next_look(now) : std::nullopt;
    if (kind_.wait == Wait::yield) {
      std::this_thread::yield();
    } else if (kind_.wait == Wait::spin || look == now) {
      spin_once();
    } else if (look) {
      if (!punctual) punctual.emplace();
      futex_wait(ring_.header().wakeups, wakeups, std::min(*look, deadline));
    } else {
      has_blocked = true;
      ring_.block(sequence, wakeups, deadline, !session_.wakes_unasked());
    }
  }

  if (vigil) {
    const TimePoint now = Clock::now();
    const Lock lock(session_.core().mutex());
    vigil->ended(session_.predictor(), now, has_blocked);
    habit_.note_wait(delay, now - burst_start_);
  }
  return true;
}

void Lane::nap_until_ended(std::uint64_t sequence, Duration patience) const {
  if (has_ended(sequence) || kind_.wait != Wait::automatic || !session_.writes_completion()) return;
  const PunctualTimers punctual;
  for (const TimePoint end = Clock::now() + patience; !has_ended(sequence) && Clock::now() < end;)
    std::this_thread::sleep_for(25us);
}

void Lane::throw_if_refused(std::uint64_t sequence) {
  if (const std::uint32_t count = ring_.header().refusals) refusals_.check(count, sequence);
}

void Lane::throw_unreported() {
  if (const std::uint32_t count = ring_.header().refusals) refusals_.check_unreported(count);
}

std::optional<Error> Lane::refusal_among(std::uint64_t first, std::uint64_t last) {
  const std::uint32_t count = ring_.header().refusals;
  return count && first <= last ? refusals_.find(count, first, last) : std::nullopt;
}

JobTimes Lane::times(std::uint64_t sequence, TimePoint submitted) const {
  const RecordTiming& timing = ring_.layout().timing(sequence);
  if (timing.sequence != sequence) return {};
  JobTimes times{.queued = std::max(TimePoint(Duration(timing.launched)) - submitted, Duration::zero())};
  if (const Duration running(timing.running); running >= Duration::zero()) times.running = running;
  return timing.sequence == sequence ? times : JobTimes{};
}

void Lane::note_refusal(std::uint64_t sequence, const Error& error) {
  // Only the client's own cancelling comes without a driver's code.
  if (error.code() != ErrorCode::cancelled || error.driver_code()) return refusals_.add(sequence, error);
  interruptions_.add_skipped(sequence, error);
  refusals_.count_only();
}

bool Lane::reconcile_refusals() {
  const std::uint32_t heard = refusals_.count();
  if (ring_.header().refusals > heard) return false;
  ring_.header().refusals = heard;
  return true;
}

void Lane::note_loss() {
  refusals_.close();
  futex_bump(ring_.header().wakeups);
}

}  // namespace lull::detail
