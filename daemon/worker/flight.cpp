#include "daemon/worker/flight.hpp"

#include <algorithm>

#include "daemon/schedule/polling.hpp"

namespace lull::daemon {
namespace {

// A completion word never comes after a fault, so this long without one calls for a real wait.
constexpr Duration patience = 60ms;

}  // namespace

Flight::Flight(const Facilities& facilities, Fan& fan, RingLayout& ring, CostModel& costs, bool reports_times)
    : facilities_(facilities),
      fan_(fan),
      ring_(ring),
      costs_(costs),
      reports_times_(reports_times),
      device_publishes_(facilities.traits.writes_completion && !reports_times),
      waiter_([this](std::uint64_t sequence) { publish_early(sequence); },
              [this] { facilities_.doorbell.ring(); }) {
  if (!facilities.traits.has_interrupt) lookout_.emplace();
  if (facilities.traits.calls_back)
    herald_.emplace([this](std::uint64_t sequence) { publish_early(sequence); }, facilities.doorbell);
}

void Flight::prepare(bool has_neighbours) {
  if (open_ || batches_.empty()) return;
  // Once work lies behind a mark, no fence can be put there any more.
  const Batch& tail = batches_.back();
  const bool is_awaited = ring_.header.wake_at.load(std::memory_order_relaxed) == tail.sequence;
  if (is_awaited || deserves_interrupt(tail.load, since_interrupt_)) {
    fence_tail(true);
  } else if (has_neighbours || tail.carrier) {
    fence_tail(false);
  }
  if (tail.carrier) fan_.barrier().wait_for(*tail.fence);
}

void Flight::add(const Step& step, TimePoint now) {
  if (is_empty()) {
    front_started_ = last_seen_busy_ = last_progress_ = now;
    since_interrupt_ = {};
    if (lookout_) lookout_->begin(now);
  }
  if (lookout_) lookout_->add(step.key, step.has_output);
  if (!open_) open_ = Batch();
  open_->sequence = launched_ = step.sequence;
  open_->jobs += step.jobs;
  open_->has_output |= step.has_output;
  open_->load += step.load;
  load_ += step.load;
  since_interrupt_ += step.load;
  if (!step.is_timed) return;
  open_->timed_key = step.key;
  open_->timer = step.timer;
  open_->trial = step.trial;
  end_batch();
}

void Flight::end_batch() {
  if (!open_) return;
  Batch& batch = batches_.emplace_back(*std::exchange(open_, std::nullopt));
  Stream& stream = fan_.joined();
  const bool ends_timer = batch.timed_key && !batch.timer;
  batch.is_relayed = !leaves_end_to_device(batch);
  if (ends_timer || batch.is_relayed) fence_tail(batch.is_relayed);
  if (ends_timer) batch.timer = batch.fence;
  if (!batch.is_relayed) stream.publish(batch.sequence);
  if (lookout_) lookout_->end_batch(Clock::now());
  if (herald_) herald_->follow(*batch.fence, batch.sequence);
}

bool Flight::leaves_end_to_device(const Batch& batch) const {
  if (!device_publishes_ || !lookout_) return device_publishes_;
  // Such a write is a copy, and many that wait behind long kernels hold each other up.
  const Duration longest = facilities_.busy_lanes > 1 ? 500us : longest_watched;
  return lookout_->leaves_end_to_device() && is_known(batch.load) && batch.load.time <= longest;
}

// NVIDIA's OpenCL reports a kernel's event only once the kernels of other queues have ended too. It has no
// such delay for copies, so these two find the end by those.
std::uint64_t Flight::seen_finished() {
  if (!device_publishes_) return 0;
  const Batch& tail = batches_.back();
  const bool may_overtake = lookout_ && facilities_.busy_lanes > 1 && batches_.size() > 1 && tail.has_output;
  return may_overtake && tail.fence->is_reached() ? tail.sequence : ring_.header.finished.load();
}

void Flight::hand_end_to_device() {
  Batch& tail = batches_.back();
  if (!device_publishes_ || !tail.is_relayed || facilities_.busy_lanes < 2 ||
      std::ranges::any_of(batches_, &Batch::has_output))
    return;
  tail.is_relayed = false;
  fan_.joined().publish(tail.sequence);
}

void Flight::add_carried(const Step& step, std::shared_ptr<Stream> carrier, TimePoint now) {
  add(step, now);
  batches_.emplace_back(*std::exchange(open_, std::nullopt)).carrier = std::move(carrier);
}

void Flight::fence_tail(bool interrupting) {
  Batch& tail = batches_.back();
  if (tail.interrupts || (tail.fence && !interrupting)) return;
  tail.fence = (tail.carrier ? *tail.carrier : fan_.main()).fence(interrupting);
  tail.interrupts = interrupting;
  if (interrupting) since_interrupt_ = {};
}

bool Flight::retire(TimePoint now) {
  if (batches_.empty()) return false;
  const std::uint64_t before = retired_;
  const std::uint64_t finished = seen_finished();
  while (!batches_.empty()) {
    const Batch& batch = batches_.front();
    if (batch.sequence > finished && !(batch.is_relayed && batch.fence->is_reached())) break;
    if (const auto took = batch.timer ? batch.timer->timed() : std::nullopt) {
      costs_.learn(*batch.timed_key, *took);
      if (batch.trial.search) batch.trial.search->learn(batch.trial.size, *took);
      RecordTiming& timing = ring_.timing(batch.sequence);
      if (reports_times_ && timing.sequence == batch.sequence) {
        timing.started = batch.timer->started().value_or(TimePoint()).time_since_epoch().count();
        timing.running = took->count();
      }
    }
    facilities_.counters.jobs_completed.fetch_add(batch.jobs, std::memory_order_relaxed);
    load_ -= batch.load;
    front_started_ = std::clamp(front_started_ + batch.load.least_time, last_seen_busy_, now);
    retired_ = batch.sequence;
    batches_.pop_front();
  }
  last_seen_busy_ = now;
  if (retired_ == before) return false;
  last_progress_ = now;
  publish(retired_);
  if (lookout_ && is_empty()) lookout_->end(now);
  return true;
}

void Flight::publish(std::uint64_t sequence) {
  std::atomic<std::uint64_t>& finished = ring_.header.finished;
  // An interrupt can also be for a word that the client has written over.
  for (std::uint64_t current = finished; current < sequence;)
    if (finished.compare_exchange_weak(current, sequence)) break;
  ring_.header.wake_if_wished();
}

// This spares the client a hop through the engine.
void Flight::publish_early(std::uint64_t sequence) {
  if (!reports_times_) publish(sequence);
}

std::deque<Flight::Batch>::iterator Flight::batch_of(std::uint64_t sequence) {
  return std::ranges::lower_bound(batches_, sequence, {}, &Batch::sequence);
}

bool Flight::arm(Batch& batch) {
  if (!facilities_.traits.has_interrupt) return false;
  if (const std::uint64_t awaited = waiter_.awaited()) return awaited <= batch.sequence;
  if (&batch == &batches_.back()) fence_tail(true);
  if (batch.interrupts) waiter_.arm(batch.fence, batch.sequence);
  return batch.interrupts;
}

TimePoint Flight::watch(std::uint64_t sequence, TimePoint now) {
  if (batches_.empty()) return never;
  if (herald_) return watch_by_herald(sequence, now);
  auto wanted = batch_of(std::min(sequence, ring_.header.wake_at.load()));
  // Where the worker publishes, the client may be looking at the word for any batch. Polling is dear, though,
  // so the batches before one that somebody waits for get only a look now and then.
  const bool is_relayed = batches_.back().is_relayed;
  if (is_relayed && (facilities_.traits.has_interrupt || wanted == batches_.end())) wanted = batches_.begin();
  if (wanted != batches_.end() && arm(*wanted)) return never;

  TimePoint deadline = is_relayed ? never : watch_for_faults(now);
  if (wanted == batches_.end()) return deadline;

  Duration ahead{};
  for (auto batch = batches_.begin(); batch <= wanted; ++batch) ahead += batch->load.least_time;
  const TimePoint front_end = front_started_ + batches_.front().load.least_time;
  const TimePoint expected = wanted == batches_.begin()
                                 ? front_end
                                 : std::max(front_end, now) + ahead - batches_.front().load.least_time;
  if (lookout_ && &*wanted == &batches_.back()) {
    constexpr Duration clearly_late = 150us;
    if (now > front_started_ + load_.least_time + clearly_late) hand_end_to_device();
    if (const auto look = lookout_->next_look(now)) return std::min(deadline, *look);
  }
  if (is_relayed) deadline = std::max(next_poll(now, front_end), now + 2 * longest_batch);
  return std::min(deadline, next_poll(now, expected));
}

TimePoint Flight::watch_for_faults(TimePoint now) {
  if (waiter_.awaited()) return never;
  const TimePoint due = last_progress_ + std::max(patience, 2 * batches_.front().load.least_time);
  if (due > now) return due;
  if (!lookout_) return arm(batches_.back()) ? never : due;
  fence_tail(false);
  // Asking is what tells of a fault. The word follows soon after a fence that was reached.
  return now + (batches_.back().fence->is_reached() ? 1ms : patience);
}

TimePoint Flight::watch_by_herald(std::uint64_t sequence, TimePoint now) {
  if (!herald_->ring_at(reports_times_ ? batches_.front().sequence : std::max(sequence, retired_ + 1)))
    return now;
  // No word comes of a failure, and what has ended unasked must be retired some time.
  return now + std::clamp<Duration>(now - last_progress_, patience, 1s);
}

std::uint64_t Flight::refill_point() const {
  Load rest = load_;
  std::uint64_t point = 0;
  for (const Batch& batch : batches_) {
    rest -= batch.load;
    if (!is_due_for_refill(rest)) continue;
    if (!point) point = batch.sequence;
    // An interrupt does not depend on the estimates being right.
    if (batch.interrupts && rest.calls) return batch.sequence;
  }
  return point;
}

std::pair<Fence*, std::uint64_t> Flight::fence_after(std::uint64_t sequence) {
  if (sequence <= retired_) return {nullptr, retired_};
  const auto fenced = std::find_if(batch_of(sequence), batches_.end() - 1,
                                   [](const Batch& batch) { return batch.fence != nullptr; });
  if (!fenced->fence) fence_tail(false);
  return {fenced->fence.get(), fenced->sequence};
}

}  // namespace lull::daemon
