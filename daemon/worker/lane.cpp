#include "daemon/worker/lane.hpp"

#include <algorithm>

#include "daemon/schedule/batching.hpp"
#include "daemon/worker/record_fields.hpp"

namespace lull::daemon {
namespace {

// How long after its last job a spinning client still counts as active.
constexpr Duration spinning_grace = 5ms;
// Rousing one lane makes the engine look at all, which should stay rare.
constexpr Duration idle_before_dozing = 20ms;

// After this many in one turn, more are likely to follow.
constexpr std::uint64_t streaming_records = 32;
// A core holds a store back for well under a microsecond.
constexpr Duration stores_arrive = 200us;

// Of an until record, and otherwise long ago.
TimePoint start_time(const Command& command) {
  if (command.kind != RecordKind::after || !command.record) return {};
  return TimePoint(Duration(reinterpret_cast<const UntilRecord*>(command.record)->nanoseconds));
}

}  // namespace

Lane::Lane(const Facilities& facilities, Tenant& tenant, std::shared_ptr<QueueResources> resources,
           const LaneOptions& options)
    : facilities_(facilities),
      tenant_(tenant),
      resources_(std::move(resources)),
      options_(options),
      ring_(resources_->ring.as<RingLayout>()),
      reader_(ring_, ring_.header.resume_at),
      commands_(tenant, facilities.traits),
      batcher_(facilities.traits, commands_, costs_, options.is_timed),
      fan_(*resources_),
      issuer_(commands_, fan_, facilities.counters,
              [this](std::size_t index, const Error& error) { refuse(index, error); }),
      flight_(facilities, fan_, ring_, costs_, options.is_timed) {}

void Lane::look(TimePoint now) {
  if (now >= second_look_) second_look_ = never;
  reader_.look();
}

bool Lane::retire(TimePoint now) {
  const bool has_retired = flight_.retire(now);
  if (has_retired) last_activity_ = now;
  while (!kept_.empty() && kept_.front().first <= flight_.retired()) kept_.pop_front();
  if (prints_until_ <= flight_.retired()) console_lease_ = nullptr;
  if (pass_.last_kernel <= flight_.retired()) pass_.last_kernel = 0;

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
  std::optional<Command> lone_job;
  // Other queues get the device started too, before this one fills its window.
  const std::uint32_t enough = 2 * flight_.load().calls + 4;
  while (may_launch && (starts_jobs_ || is_amid_job()) && has_room(flight_.load()) && has_commands() &&
         is_ready(commands_.pending().front()) && passes_gate(now) && has_console()) {
    if (flight_.is_empty()) {
      fan_.note_idle();
      if (holds_one_job()) lone_job = commands_.pending().back();
    }
    is_gated() ? take_gated_step(now, lone_job.has_value()) : take_step(now, lone_job.has_value());
    if (flight_.load().calls >= enough && is_between_jobs_) break;
  }
  flight_.end_batch();

  const bool has_launched = flight_.launched() != before;
  if (has_launched) offered_core_ = lone_job ? ring_.header.offered_core.load(std::memory_order_relaxed) : 0;
  if (lone_job) note_arrival(*lone_job, now);

  const bool is_streaming = flight_.launched() - before >= streaming_records;
  const Attention attention =
      has_records() || is_streaming ? Attention::comes_back : Attention::needs_ringing;
  if (attention == attention_) return has_launched;
  second_look_ = attention_ == Attention::comes_back ? Clock::now() + stores_arrive : never;
  ring_.header.attention = attention_ = attention;
  // What was written without a doorbell needs another look.
  return true;
}

bool Lane::has_commands() {
  try {
    if (has_records() && commands_.empty()) {
      commands_.refill(reader_, batcher_.is_in_a_run());
      skip_cancelled();
    }
  } catch (const Error& error) {
    tenant_.has_left = true;
    tenant_.expel(error);
  }
  return has_records();
}

bool Lane::is_amid_job() {
  if (!has_commands()) return false;
  const Command& next = commands_.pending().front();
  return (!is_between_jobs_ || next.continues_job) && is_ready(next);
}

void Lane::cancel(std::uint64_t sequence) {
  if (sequence <= flight_.launched()) return stopwatch_.cancel(sequence);
  const bool may_be_in_ring = sequence - flight_.launched() <= ring_capacity / sizeof(RecordHeader);
  if (!may_be_in_ring || !to_skip_.insert(sequence).second) return;
  refuse(sequence - flight_.launched() - 1,
         Error(ErrorCode::cancelled, "the job was cancelled before it ran"));
  skip_cancelled();
}

void Lane::cancel_all() {
  std::uint64_t sequence = flight_.retired();
  while (sequence < flight_.launched()) cancel(++sequence);
  std::vector<std::uint64_t> kernels;
  for (const Command& command : commands_.pending()) {
    ++sequence;
    if (command.kind == RecordKind::launch) kernels.push_back(sequence);
    if (start_time(command) != TimePoint()) to_skip_.insert(sequence);
  }
  RingReader ahead = reader_;
  ahead.look();
  try {
    for (std::vector<std::byte> copy(max_record_bytes); ahead.unread_bytes();) {
      const RecordKind kind = read_at<RecordHeader>(ahead.read(copy.data())).kind;
      ++sequence;
      if (kind == RecordKind::launch || kind == RecordKind::dispatch) kernels.push_back(sequence);
      if (kind == RecordKind::until) to_skip_.insert(sequence);
    }
  } catch (const Error& error) {
    tenant_.has_left = true;
    return tenant_.expel(error);
  }
  // The client does not expect this, so it is a refusal like a driver's, which its next wait reports.
  constexpr int cl_invalid_operation = -59;
  const Error error(ErrorCode::cancelled, "the job was cancelled by `lull cancel`", cl_invalid_operation);
  for (const std::uint64_t kernel : kernels)
    if (to_skip_.insert(kernel).second) refuse(kernel - flight_.launched() - 1, error);
  skip_cancelled();
}

void Lane::skip_cancelled() {
  while (!to_skip_.empty() && *to_skip_.begin() <= flight_.launched() + commands_.size())
    commands_.skip(to_skip_.extract(to_skip_.begin()).value() - flight_.launched() - 1);
}

void Lane::note_arrival(const Command& lone_job, TimePoint now) {
  tempo_.arrived(lone_job.key, now, facilities_.busy_lanes);
  if (options_.wait == Wait::automatic && !flight_.lookout())
    warm_up_time_ = rhythm_.arrived(lone_job.key, lone_job.kind == RecordKind::copy, now);
}

std::optional<Lane::Passenger> Lane::passenger() {
  // A convoy runs on the whole device.
  if (tenant_.parts.count) return std::nullopt;
  if (!flight_.is_empty() || options_.is_timed || tenant_.gate || !has_commands() || commands_.size() > 1 ||
      reader_.unread_bytes())
    return std::nullopt;
  const Command& command = commands_.pending().front();
  const Launch& launch = commands_.launches().front();
  if (!command.fusions || !tempo_.is_brisk(command.key) || is_empty(launch.shape)) return std::nullopt;
  const Load load = costs_.load_for(command.key);
  if (!is_known(load) || block_count(launch.shape) > facilities_.traits.compute_units / 2)
    return std::nullopt;
  return Passenger{this, &launch, command.fusions, load};
}

void Lane::ride(std::shared_ptr<Stream> carrier, const Load& load, TimePoint now) {
  note_arrival(commands_.pending().front(), now);
  pop(1, now);
  flight_.add_carried({.sequence = flight_.launched() + 1, .jobs = 1, .load = load}, std::move(carrier), now);
}

std::uint64_t Lane::announce(std::size_t count) {
  ring_.header.started.store(flight_.launched() + count, std::memory_order_release);
  return flight_.launched() + count;
}

void Lane::pop(std::size_t count, TimePoint now) {
  if (options_.is_timed || !commands_.pending().front().is_independent) note_launch_times(count, now);
  is_between_jobs_ = commands_.pending()[count - 1].ends_job;
  commands_.pop(count);
  last_activity_ = now;
}

bool Lane::is_wait_over(const Command& wait) const {
  if (wait.record) return start_time(wait) <= Clock::now();
  return !wait.awaited || wait.awaited->flight_.launched() >= wait.awaited_sequence;
}

bool Lane::passes_gate(TimePoint now) {
  if (!is_gated() || tenant_.gate->admits(pass_, now)) return true;
  // Or the others could not print while this client is held back.
  facilities_.console.give_up_turn(tenant_);
  return false;
}

bool Lane::has_console() {
  if (!commands_.pending().front().may_print) return true;
  Console::Lease lease = facilities_.console.claim(tenant_);
  if (!lease) return false;
  console_lease_ = std::move(lease);
  prints_until_ = flight_.launched() + 1;
  return true;
}

bool Lane::holds_one_job() const {
  const auto pending = commands_.pending();
  return !reader_.unread_bytes() &&
         std::none_of(pending.begin(), pending.end() - 1, [](const Command& each) { return each.ends_job; });
}

void Lane::take_step(TimePoint now, bool is_alone) {
  const Command& first = commands_.pending().front();
  Plan plan = batcher_.plan(flight_.load(), now, is_alone, to_skip_.empty() ? &reader_ : nullptr);
  const auto& lookout = flight_.lookout();
  plan.is_timed |= is_alone && first.kind != RecordKind::after &&
                   (facilities_.traits.times_for_free || (lookout && lookout->had_to_look()));
  Trial trial = first.tuner ? tune(*first.tuner, plan) : Trial();
  Flight::Step step{.sequence = announce(plan.count),
                    .load = plan.load,
                    .key = first.key,
                    .is_timed = plan.is_timed,
                    .has_output = first.may_print || (first.to.memory && first.to.memory->is_host),
                    .trial = std::move(trial)};
  Fence* const awaited = first.awaited ? fence_for(first) : nullptr;
  if (flight_.open_load() && is_between_jobs_) end_batch_before(step.load, awaited);
  flight_.prepare(tenant_.lanes.size() > 1);

  if (first.kind != RecordKind::after) {
    issuer_.issue(plan, step);
  } else if (Stream& stream = fan_.barrier(); awaited) {
    stream.wait_for(*awaited);
    stopwatch_.note_wait(step.sequence, first.awaited->flight_, awaited_already_[first.awaited]);
  }
  pop(plan.count - plan.repeats, now);
  flight_.add(step, now);
}

Trial Lane::tune(Tuner& tuner, Plan& plan) {
  Shape& shape = commands_.first_shape();
  // A slower size could take a job past its timeout.
  if (plan.way != Plan::Way::alone || is_tiny(plan.load) || is_empty(shape) || options_.timeout != Duration())
    return {};
  Trial trial = tuner.tune(shape, plan.load.least_time);
  plan.is_timed |= trial.search != nullptr;
  return trial;
}

void Lane::take_gated_step(TimePoint now, bool is_alone) {
  Gate& gate = *tenant_.gate;
  const Duration before = flight_.load().time;
  // Each kernel has a delay of its own, and so shares no launch.
  take_step(now, is_alone || gate.delays());
  gate.note_launch(pass_, flight_.launched(), flight_.load().time - before);
}

void Lane::end_batch_before(const Load& next, bool waits) {
  const Load& batch = *flight_.open_load();
  const std::uint64_t backlog =
      flight_.load().calls + commands_.size() + reader_.unread_bytes() / usual_record_bytes;
  const bool is_awaited = ring_.header.wake_at.load(std::memory_order_relaxed) == flight_.launched();
  const bool feeds_others = flight_.launched() < feeds_others_until_;
  if (is_awaited || ends_batch(batch, next, backlog) ||
      (feeds_others && ends_feeding_batch(batch, flight_.has_open_jobs(), waits)))
    flight_.end_batch();
}

Fence* Lane::fence_for(const Command& wait) {
  Lane& other = *wait.awaited;
  if (&other == this) return nullptr;
  other.feeds_others_until_ = other.flight_.launched() + window_calls;
  std::uint64_t& awaited_already = awaited_already_[&other];
  if (wait.awaited_sequence <= awaited_already) return nullptr;
  const auto [fence, sequence] = other.flight_.fence_after(wait.awaited_sequence);
  awaited_already = sequence;
  return fence;
}

void Lane::refuse(std::size_t index, const Error& error) {
  tenant_.tell_refused(options_.id, flight_.launched() + 1 + index, error);
  facilities_.doorbell.has_refused = 1;
  ++ring_.header.refusals;
}

void Lane::note_launch_times(std::size_t count, TimePoint now) {
  for (std::uint64_t sequence = flight_.launched() + 1; count--; ++sequence) {
    RecordTiming& timing = ring_.timing(sequence);
    timing.sequence.store(0, std::memory_order_relaxed);
    timing.launched.store(now.time_since_epoch().count(), std::memory_order_release);
    timing.running.store(-1, std::memory_order_release);
    timing.sequence.store(sequence, std::memory_order_release);
  }
}

TimePoint Lane::watch(TimePoint now, std::uint64_t also_wanted) {
  const TimePoint start = commands_.empty() ? TimePoint() : start_time(commands_.pending().front());
  const TimePoint deadline = std::min(second_look_, start > now ? start : never);
  if (flight_.is_empty()) return deadline;
  std::uint64_t wanted = std::min(also_wanted, ring_.header.notify_at.load());
  if (console_lease_) wanted = std::min(wanted, prints_until_);
  if (pass_.last_kernel) wanted = std::min(wanted, pass_.last_kernel);
  if (tenant_.has_left) wanted = std::min(wanted, flight_.launched());
  if (!kept_.empty()) wanted = std::min(wanted, kept_.front().first);
  if (has_records() && !has_room(flight_.load())) wanted = std::min(wanted, flight_.refill_point());
  return std::min(deadline, flight_.watch(wanted, now));
}

bool Lane::doze(TimePoint now) {
  if (now < last_activity_ + idle_before_dozing || has_records() || !flight_.is_empty() ||
      warm_up_time_ != never)
    return false;
  ring_.header.attention = attention_ = Attention::needs_rousing;
  // For what was written before the client could see that.
  look(now);
  return !has_records() && ring_.header.notify_at > flight_.retired();
}

bool Lane::is_spinning(TimePoint now) const {
  const bool watches_memory = options_.wait == Wait::spin || options_.wait == Wait::yield;
  if (tenant_.has_left) return false;
  if (watches_memory) return !flight_.is_empty() || now < last_activity_ + spinning_grace;
  const std::optional<Lookout>& lookout = flight_.lookout();
  return options_.wait == Wait::automatic && lookout && now < lookout->lingers_until(last_activity_);
}

void Lane::warm_up(bool is_needed) {
  warm_up_time_ = never;
  if (is_needed && !tenant_.has_left) fan_.main().warm_up();
}

void Lane::keep_alive(std::shared_ptr<void> resource) {
  const std::uint64_t last_read = flight_.launched() + commands_.size();
  if (last_read > flight_.retired()) kept_.emplace_back(last_read, std::move(resource));
}

}  // namespace lull::daemon
