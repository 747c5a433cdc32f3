#include "client/src/queue_state.hpp"

#include "client/src/transfer.hpp"

namespace lull::detail {
namespace {

using Mode = JobDraft::Mode;

// Below this, a transfer takes no longer than handing over between two lanes.
constexpr std::uint64_t worth_overlapping = 256 << 10;
// Uploading a gap this small is quicker than a second upload.
constexpr std::uint64_t worth_bridging = 4096;

// Runs `task` without the lock, and says so in the way that its callers do.
template <class Task>
bool unlocked(Lock& lock, Task task) {
  lock.unlock();
  task();
  lock.lock();
  return false;
}

// How many jobs have their host arrays on the device at once. The worker hands small ones from lane to lane
// several at a time.
std::size_t jobs_under_way(std::uint64_t bytes) {
  if (bytes < worth_overlapping) return 1;
  constexpr std::uint64_t usual_bytes = 64 << 20;
  return std::clamp<std::uint64_t>(usual_bytes / bytes, 4, 32);
}

bool is_idle(const Allocation& allocation) {
  return std::ranges::all_of(allocation.uses.all(), [](const Use& use) {
    return use.position.lane->has_ended(use.position.sequence);
  });
}

// It errs on the side of the longer way, which looks more closely.
[[gnu::noinline]] bool is_unharmed(Session& session, std::span<const ArrayArgument> arrays) {
  const auto is_damaged = [&](const ArrayArgument& array) {
    const Allocation& whole = *array.span.allocation;
    return session.core().damage().find(whole.block->place(0, whole.bytes)) != nullptr;
  };
  return !session.link().is_lost() && !session.has_lost_programs() &&
         std::ranges::none_of(arrays, is_damaged);
}

}  // namespace

QueueState::QueueState(std::shared_ptr<Core> core, const QueueOptions& options, bool is_visible)
    : core_(std::move(core)),
      core_for_jobs_(is_visible ? SoloSharedPtr(core_) : SoloSharedPtr<Core>()),
      kind_{options.wait.value_or(core_->default_wait()), options.timed},
      is_unordered_(options.unordered),
      is_visible_(is_visible) {
  core_->throw_if_inherited();
}

QueueState::~QueueState() {
  if (!core_->is_inherited()) return_lanes();
}

void QueueState::return_lanes() { return_lanes(Lock(core_->mutex())); }

void QueueState::return_lanes(const Lock& /*lock*/) {
  for (Lane*& lane : lanes_)
    if (lane) session_->return_lane(*std::exchange(lane, nullptr));
}

[[gnu::flatten]] std::optional<Ticket> QueueState::launch(const LoadedKernel& kernel,
                                                          std::span<const Argument> arguments,
                                                          LaunchBuilder& launch,
                                                          std::span<const ArrayArgument> arrays,
                                                          bool may_wait) {
  core_->throw_if_inherited();
  Session& session = kernel.session;
  launch.header().independent = is_unordered_;
  Lock lock(core_->mutex());
  if (!is_straightforward(session, launch.header(), arrays))
    return launch_in_steps(lock, session, launch, arrays, may_wait);

  Lane& lane = *lanes_[kernels];
  for (const ArrayArgument& array : arrays) launch.place_array(array.index, array.span.place());
  const TimePoint now = keeps_times() ? Clock::now() : TimePoint();
  const Position position = lane.append(launch.header());
  lane.publish();
  for (const ArrayArgument& array : arrays) {
    array.span.allocation->uses.add({position, array.span.offset, array.span.end(), array.writes});
    array.span.allocation->has_met_kernel = true;
  }
  last_ = {position, position, now};
  if (!keeps_times() &&
      std::exchange(last_shape_key_, launch.header().key.shape) == launch.header().key.shape)
    streak_.begin(lane, kernel, launch.record(), arguments);
  lock.unlock();
  lane.ring();
  return Ticket{position, position, now};
}

bool QueueState::is_straightforward(Session& session, const RecordHeader& record,
                                    std::span<const ArrayArgument> arrays) const {
  Lane* lane = lanes_[kernels];
  if (session_ != &session || !lane || last_.last.lane != lane ||
      (core_->has_lost_a_worker() && !is_unharmed(session, arrays)))
    return false;
  for (const auto& [index, span, writes] : arrays) {
    const Allocation& allocation = *span.allocation;
    const bool travels = allocation.is_host_array && !session.uses_host_memory();
    if (travels || allocation.needs_zeroing || !allocation.is_reachable_from(session) ||
        !allocation.uses.is_free_for(*lane, span.offset, span.end(), writes))
      return false;
  }
  return lane->has_room(record.size);
}

[[gnu::noinline]] std::optional<Ticket> QueueState::launch_in_steps(Lock& lock, Session& session,
                                                                    LaunchBuilder& launch,
                                                                    std::span<const ArrayArgument> arrays,
                                                                    bool may_wait) {
  Few<Parcel> parcels;
  const std::uint64_t scratch_bytes = session.uses_host_memory() ? 0 : pack(arrays, parcels);
  const bool overlaps = scratch_bytes >= worth_overlapping && is_visible_;
  const auto travels = [&](const ArrayArgument& array) {
    return scratch_bytes && array.span.allocation->is_host_array;
  };

  for (;;) {
    if (!may_wait && !lanes_[overlaps ? downloads : kernels] && session.has_backlog()) return std::nullopt;
    if (!bind(lock, session, kernels) ||
        (overlaps && !(bind(lock, session, uploads) && bind(lock, session, downloads))) ||
        !std::ranges::all_of(
            arrays, [&](const auto& array) { return reach(lock, session, array.span, array.writes); }) ||
        !std::ranges::all_of(
            parcels, [&](const auto& parcel) { return reach(lock, session, parcel.on_host, false); }) ||
        (scratch_bytes && !reserve_scratch(lock, session, scratch_bytes)))
      continue;
    if (core_->has_lost_a_worker()) {
      if (const Verdict& loss = session.program(launch.program())->loss) throw *loss;
      for (const ArrayArgument& array : arrays) array.span.throw_if_damaged();
    }

    JobDraft draft;
    for (const Parcel& parcel : parcels)
      draft.add_copy(*lanes_[overlaps ? uploads : kernels], parcel.on_host,
                     in_scratch(parcel.on_host, parcels), false);
    Few<JobDraft::Touch> touches;
    for (const ArrayArgument& array : arrays) {
      const Span span = travels(array) ? in_scratch(array.span, parcels) : array.span;
      launch.place_array(array.index, span.place());
      touches.push_back({span, array.writes ? Mode::update : Mode::read});
    }
    draft.add_launch(*lanes_[kernels], launch.header(), {touches.data(), touches.size()});
    for (const ArrayArgument& array : arrays)
      if (array.writes && travels(array))
        draft.add_copy(*lanes_[overlaps ? downloads : kernels], in_scratch(array.span, parcels), array.span,
                       false);

    if (!may_wait && draft.crowded_lane()) return std::nullopt;
    if (!make_room(lock, draft)) continue;
    for (const ArrayArgument& array : arrays) array.span.allocation->has_met_kernel = true;
    if (scratch_bytes) std::rotate(scratch_.begin(), scratch_.begin() + 1, scratch_.end());
    return commit(lock, draft);
  }
}

Ticket QueueState::copy(const Span& from, const Span& to) {
  core_->throw_if_inherited();
  for (Lock lock(core_->mutex());;) {
    // A buffer that a kernel has used cannot move, so it decides.
    const Allocation& decisive =
        from.allocation->is_host_array || (to.allocation->home && to.allocation->has_met_kernel)
            ? *to.allocation
            : *from.allocation;
    Session* session = decisive.home ? decisive.home : session_;
    if (!decisive.home && (!session || session->link().is_lost()))
      unlocked(lock, [&] { session = &core_->session_for(Language::detect); });
    const bool needs_scratch = decisive.is_host_array && !session->uses_host_memory();
    if (!bind(lock, *session, kernels) || !reach(lock, *session, from, false) ||
        !reach(lock, *session, to, true) || (needs_scratch && !reserve_scratch(lock, *session, from.bytes)))
      continue;
    from.throw_if_damaged();

    JobDraft draft;
    const Span by_way_of{scratch_.front().get(), 0, from.bytes};
    if (needs_scratch) draft.add_copy(*lanes_[kernels], from, by_way_of, false);
    draft.add_copy(*lanes_[kernels], needs_scratch ? by_way_of : from, to, true);
    if (!make_room(lock, draft)) continue;
    to.note_overwritten();
    return commit(lock, draft);
  }
}

Ticket QueueState::commit(Lock& lock, JobDraft& draft) {
  last_ = draft.commit(last_.last);
  if (!keeps_times()) last_.submitted = {};
  const Ticket ticket = last_;
  lock.unlock();
  draft.ring();
  return ticket;
}

template <class IsOver>
void QueueState::append_hold(Session& session, const RecordHeader& record, IsOver is_over) {
  core_->throw_if_inherited();
  for (Lock lock(core_->mutex());;) {
    if (!bind(lock, session, kernels)) continue;
    Lane& lane = *lanes_[kernels];
    if (!lane.has_room(record.size)) {
      unlocked(lock, [&lane, halfway = lane.halfway()] { lane.wait(halfway); });
      continue;
    }
    if (is_over()) return;
    last_wait_ = lane.append(record);
    lane.publish();
    lock.unlock();
    return lane.ring();
  }
}

// On the same lane too, where it keeps unordered jobs apart.
void QueueState::after(Position position) {
  const AfterRecord record{.queue = position.lane->id(), .sequence = position.sequence};
  append_hold(position.lane->session(), record.header,
              [&] { return position.lane->has_ended(position.sequence); });
}

void QueueState::hold_until(Session& session, TimePoint time) {
  const UntilRecord record{.nanoseconds = time.time_since_epoch().count()};
  append_hold(session, record.header, [&] { return time <= Clock::now(); });
}

Ticket QueueState::last() const {
  core_->throw_if_inherited();
  const Lock lock(core_->mutex());
  return last_;
}

void QueueState::wait() {
  const Ticket ticket = last();
  wait_for_end(ticket);
  if (!core_->has_lost_a_worker()) return;
  const Lock lock(core_->mutex());
  Verdict first;
  for (Lane* lane : {lanes_[downloads], lanes_[kernels]}) {
    if (!lane) continue;
    const std::uint64_t finished = lane->writer().header().finished;
    const Verdict verdict = lane->interruptions().report_until(finished);
    if (!verdict) continue;
    first = verdict;
    core_->damage().note_reported(*lane, 0, finished);
  }
  if (first) throw *first;
}

bool QueueState::bind(Lock& lock, Session& session, Role role) {
  session.link().throw_if_lost();
  if (session_ != &session) {
    // Two workers cannot wait for each other, so the client does.
    for (const Position last : {last_.last, last_wait_})
      if (last.lane && !last.lane->has_ended(last.sequence))
        return unlocked(lock, [&] { last.lane->wait(last.sequence); });
    return_lanes(lock);
    session_ = &session;
    last_ = {};
    auto former_scratch = std::exchange(scratch_, Scratch(1));
    return unlocked(lock, [&] { former_scratch.clear(); });
  }
  if (lanes_[role]) return true;

  Lane* lane = nullptr;
  unlocked(lock, [&] { lane = &session.borrow_lane(role == kernels ? kind_ : LaneKind{kind_.wait}); });
  if (session_ != &session || lanes_[role]) {
    session.return_lane(*lane);
    return false;
  }
  lanes_[role] = lane;
  lane->is_visible = is_visible_ && role != uploads;
  if (lane->is_visible && core_->reports_progress()) lane->ask_for_progress();
  return false;
}

bool QueueState::reach(Lock& lock, Session& session, const Span& span, bool writes) {
  Allocation& allocation = *span.allocation;
  if (!allocation.is_reachable_from(session)) {
    if (allocation.home && allocation.home != &session)
      return unlocked(lock, [&] { move_buffer(allocation, session); });
    return unlocked(lock, [&session, &slab = allocation.block->slab] { session.introduce(slab); });
  }
  if (!allocation.is_host_array) return true;
  Position elsewhere;
  allocation.uses.for_each_conflict(span.offset, span.end(), writes, [&](Position conflict) {
    if (&conflict.lane->session() != &session && !conflict.lane->has_ended(conflict.sequence))
      elsewhere = conflict;
  });
  return !elsewhere.lane || unlocked(lock, [&] { elsewhere.lane->wait(elsewhere.sequence); });
}

bool QueueState::reserve_scratch(Lock& lock, Session& session, std::uint64_t bytes) {
  const auto fits = [&](const std::shared_ptr<Allocation>& scratch) {
    return scratch && scratch->bytes >= bytes;
  };
  const auto use_next = [&](auto suits) {
    const auto found = std::ranges::find_if(scratch_, suits);
    if (found != scratch_.end()) std::rotate(scratch_.begin(), found, found + 1);
    return found != scratch_.end();
  };
  if (use_next([&](const auto& scratch) { return fits(scratch) && is_idle(*scratch); })) return true;
  if (fits(scratch_.front())) {
    if (scratch_.size() >= jobs_under_way(bytes)) return true;
    scratch_.insert(scratch_.begin(), nullptr);
  }

  std::shared_ptr<Allocation> scratch = std::move(scratch_.front());
  try {
    unlocked(lock, [&] {
      scratch = nullptr;
      scratch = std::make_shared<Allocation>(core_, &session, bytes);
    });
  } catch (const Error& error) {
    // With less memory there is only less overlap.
    lock.lock();
    if (error.code() != ErrorCode::out_of_memory || !use_next(fits)) throw;
    return false;
  }
  if (session_ == &session) std::swap(scratch, scratch_.front());
  return unlocked(lock, [&] { scratch = nullptr; });
}

bool QueueState::make_room(Lock& lock, const JobDraft& draft) {
  Lane* lane = draft.crowded_lane();
  return !lane || unlocked(lock, [lane, halfway = lane->halfway()] { lane->wait(halfway); });
}

std::uint64_t QueueState::pack(std::span<const ArrayArgument> arrays, Few<Parcel>& parcels) {
  Few<Span> spans;
  for (const ArrayArgument& array : arrays)
    if (array.span.allocation->is_host_array) spans.push_back(array.span);
  std::ranges::sort(spans, {}, [](const Span& span) { return std::pair(span.allocation, span.offset); });

  for (const Span& span : spans) {
    Span* last = parcels.empty() ? nullptr : &parcels.back().on_host;
    if (!last || last->allocation != span.allocation || span.offset > last->end() + worth_bridging) {
      parcels.push_back({span});
      continue;
    }
    // Arrays that overlap on the host must do so on the device, and each must stay aligned.
    const std::uint64_t begin = last->offset / block_alignment * block_alignment;
    *last = {span.allocation, begin, std::max(last->end(), span.end()) - begin};
  }
  std::uint64_t bytes = 0;
  for (Parcel& parcel : parcels)
    parcel.scratch_offset = std::exchange(bytes, bytes + round_up(parcel.on_host.bytes, block_alignment));
  return bytes;
}

Span QueueState::in_scratch(const Span& on_host, const Few<Parcel>& parcels) const {
  const Parcel& parcel = *std::ranges::find_if(parcels, [&](const Parcel& each) {
    return each.on_host.allocation == on_host.allocation && each.on_host.offset <= on_host.offset &&
           on_host.end() <= each.on_host.end();
  });
  return {scratch_.front().get(), parcel.scratch_offset + on_host.offset - parcel.on_host.offset,
          on_host.bytes};
}

}  // namespace lull::detail
