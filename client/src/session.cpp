#include "client/src/session.hpp"

#include <algorithm>

#include "client/src/core.hpp"
#include "proto/messages.hpp"

namespace lull::detail {
namespace {

// What CUDA maps in one piece.
constexpr std::uint64_t smallest_device_slab = 2 << 20;
// Each holds a descriptor, and most programs may have only 1,024.
constexpr std::ptrdiff_t most_busy_spares = 128;

bool is_busy(const Lane* lane) { return !lane->has_ended(lane->last_sequence()); }

}  // namespace

Session::Session(Core& core, DaemonLink daemon, wire::Language language)
    : core_(core),
      link_(std::move(daemon), language),
      device_(from_wire(link_.attached().device())),
      device_pool_(link_.attached().shares_regions() ? smallest_device_slab : 0,
                   [&core](Slab& slab) { core.release(slab); }) {
  link_.listen([this](const wire::Reply& event) { hear(event); },
               [this] {
                 for (Lane* lane : all_lanes()) lane->note_loss();
                 core_.signal_progress();
               });
}

void Session::hear(const wire::Reply& event) {
  if (event.has_progress()) core_.signal_progress();
  if (!event.has_refused()) return;
  for (Lane* lane : all_lanes())
    if (lane->id() == QueueId(event.refused().queue()))
      lane->note_refusal(event.refused().sequence(), lull::from_wire(event.refused().failure()));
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

  auto lane = std::make_unique<Lane>(*this, QueueId(id), kind);
  wire::Request request;
  request.mutable_open_queue()->set_queue(id);
  request.mutable_open_queue()->set_wait(wire::Wait(kind.wait));
  request.mutable_open_queue()->set_timed(kind.is_timed);
  request.mutable_open_queue()->set_priority(kind.priority);
  link_.call(std::move(request), lane->descriptor());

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
            program_ids_.give_back(program);
          }};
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

void Session::throw_unreported() {
  if (!doorbell().has_refused) return;
  for (Lane* lane : all_lanes()) lane->throw_unreported();
}

}  // namespace lull::detail
