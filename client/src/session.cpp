#include "client/src/session.hpp"

#include <unistd.h>

#include <algorithm>

#include "client/src/core.hpp"

namespace lull::detail {
namespace {

// What CUDA maps in one piece.
constexpr std::uint64_t smallest_device_slab = 2 << 20;
// Each holds a descriptor, and most programs may have only 1,024.
constexpr std::ptrdiff_t most_busy_spares = 128;

bool is_busy(const Lane* lane) { return !lane->has_ended(lane->last_sequence()); }

}  // namespace

Session::Session(Core& core, std::unique_ptr<DaemonLink> daemon, wire::Language language)
    : core_(core),
      lifeline_(std::move(daemon), language, core.reconnect()),
      link_(lifeline_.link()),
      device_(from_wire(lifeline_.attached().device())),
      device_pool_(lifeline_.attached().shares_regions() ? smallest_device_slab : 0,
                   [&core](Slab& slab) { core.release(slab); }) {
  lifeline_.start(aftermath_);
}

bool Session::is_forwarding() const { return core_.is_forwarding(); }

Lane* Session::lane(QueueId id) {
  const std::scoped_lock lock(lanes_mutex_);
  const auto found = std::ranges::find(lanes_, id, &Lane::id);
  return found == lanes_.end() ? nullptr : found->get();
}

std::vector<Lane*> Session::all_lanes() {
  const std::scoped_lock lock(lanes_mutex_);
  std::vector<Lane*> all;
  all.reserve(lanes_.size());
  for (const auto& lane : lanes_) all.push_back(lane.get());
  return all;
}

Lane& Session::borrow_lane(LaneKind kind) {
  link_.throw_if_lost();
  Lock lock(core_.mutex());
  for (;;) {
    const auto spare = std::find_if(spare_lanes_.rbegin(), spare_lanes_.rend(),
                                    [&](const Lane* lane) { return lane->kind() == kind && !is_busy(lane); });
    if (spare != spare_lanes_.rend()) {
      Lane& lane = **spare;
      spare_lanes_.erase(std::next(spare).base());
      // Those were another queue's.
      lane.interruptions().report_until(lane.last_sequence());
      return lane;
    }
    const auto oldest = std::ranges::find_if(spare_lanes_, is_busy);
    if (oldest == spare_lanes_.end() || !has_backlog()) break;
    const Position end{*oldest, (*oldest)->last_sequence()};
    lock.unlock();
    // Another may well end first.
    end.lane->wait(end.sequence, Clock::now() + 20ms);
    lock.lock();
  }
  const std::uint32_t id = queue_ids_.take();
  lock.unlock();

  std::unique_ptr<Lane> lane;
  wire::Request request;
  request.mutable_open_queue()->set_queue(id);
  request.mutable_open_queue()->set_wait(wire::Wait(kind.wait));
  request.mutable_open_queue()->set_timed(kind.is_timed);
  request.mutable_open_queue()->set_priority(kind.priority);
  request.mutable_open_queue()->set_timeout_ns(core_.timeout().count());
  request.mutable_open_queue()->set_owner(fmt::format("'{}' (process {})", core_.name(), ::getpid()));
  try {
    lane = std::make_unique<Lane>(*this, QueueId(id), kind);
    link_.call(std::move(request), lane->descriptor());
  } catch (const Error&) {
    lock.lock();
    queue_ids_.give_back(id);
    throw;
  }

  const std::scoped_lock both(lock, lanes_mutex_);
  return *lanes_.emplace_back(std::move(lane));
}

void Session::return_lane(Lane& lane) { spare_lanes_.push_back(&lane); }

void Session::hold(const std::shared_ptr<void>& thing) {
  for (const auto& lane : lanes_) lane->hold(lane->last_sequence(), thing);
}

std::shared_ptr<void> Session::unloading(std::uint32_t program) {
  return {nullptr, [this, program](void*) {
            if (core_.is_inherited()) return;
            wire::Request unload;
            unload.set_unload(program);
            link_.post(std::move(unload));
            if (const auto known = programs_.extract(ProgramId(program)); known && known.mapped().loss)
              --lost_programs_;
            program_ids_.give_back(program);
          }};
}

void Session::add_program(ProgramId id, std::vector<KernelLayout> kernels, bool keeps_state) {
  programs_[id] = {std::move(kernels), keeps_state ? std::optional(started_records()) : std::nullopt};
}

const KnownProgram* Session::program(ProgramId id) const {
  const auto found = programs_.find(id);
  return found == programs_.end() ? nullptr : &found->second;
}

void Session::lose_programs_state(const Verdict& verdict) {
  const std::uint64_t started = started_records();
  for (auto& [id, program] : programs_) {
    if (program.loss || program.pristine_at.value_or(started) == started) continue;
    program.loss = verdict;
    ++lost_programs_;
  }
}

std::uint64_t Session::started_records() const {
  std::uint64_t count = 0;
  for (const auto& lane : lanes_) count += lane->writer().header().started;
  return count;
}

bool Session::has_backlog() const { return std::ranges::count_if(spare_lanes_, is_busy) >= most_busy_spares; }

void Session::introduce(Slab& slab) {
  const std::scoped_lock introducing(slab.introducing);
  if (const Lock lock(core_.mutex()); slab.is_known_to(*this)) return;
  wire::Request request;
  request.mutable_add_region()->set_region(std::uint32_t(slab.id));
  link_.call(std::move(request), slab.host->descriptor());
  const Lock lock(core_.mutex());
  slab.known_to.push_back(this);
}

void Session::note_refusal(QueueId queue, std::uint64_t sequence, const Error& error) {
  has_refusals_ = true;
  if (Lane* refused = lane(queue)) refused->note_refusal(sequence, error);
}

void Session::throw_unreported() {
  if (!doorbell().has_refused && !has_refusals_) return;
  for (Lane* lane : all_lanes()) lane->throw_unreported();
}

}  // namespace lull::detail
