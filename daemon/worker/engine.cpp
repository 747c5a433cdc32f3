#include "daemon/worker/engine.hpp"

#include <pthread.h>

#include <algorithm>
#include <thread>

namespace lull::daemon {

Engine::Engine(const DeviceTraits& traits, WorkerCounters& counters)
    : doorbell_page_(SharedMemory::create("lull-doorbell", sizeof(Doorbell))),
      facilities_{traits, doorbell_page_.as<Doorbell>(), counters, console_},
      convoys_(counters) {}

void Engine::run() {
  ::pthread_setname_np(::pthread_self(), "lull-engine");
  const PunctualTimers punctual;
  Doorbell& doorbell = facilities_.doorbell;
  for (std::uint32_t sleeps = Doorbell::first_sleep();;) {
    Turn last = turn();
    if (last.may_sleep()) {
      // Any ring from the announcement on ends this sleep. One more turn is for those who saw none.
      const std::uint32_t rings = doorbell.rings;
      doorbell.asleep = sleeps += 2;
      last = turn();
      if (last.may_sleep()) futex_wait(doorbell.rings, rings, last.deadline);
      doorbell.asleep = 0;
    }
    if (last.spinning == Wait::yield) std::this_thread::yield();
    if (last.spinning == Wait::spin) spin_once();
  }
}

Engine::Turn Engine::turn() {
  if (const std::uint32_t rousings = facilities_.doorbell.rousings; rousings != rousings_) {
    rousings_ = rousings;
    rouse_lanes();
  }
  TimePoint now = Clock::now();
  for (Lane* lane : lanes_) lane->look(now);
  Turn turn{.has_changed = run_posted()};
  if (turn.has_changed) {
    rouse_lanes();
    now = Clock::now();
  }

  facilities_.busy_lanes = lanes_.size();
  for (Lane* lane : lanes_) turn.has_changed |= lane->retire(now);
  for (Tenant* tenant : gated_)
    tenant->gate->begin_turn(std::ranges::any_of(tenant->lanes, &Lane::has_gated_kernel), now);
  if (warden_.is_needed()) warden_.review(lanes_, now);
  if (chores_.run_if_drained(lanes_, now)) {
    turn.has_changed = true;
    now = Clock::now();
  }
  if (facilities_.traits.fuses && lanes_.size() > 1 && chores_.empty() && warden_.lets_launch())
    turn.has_changed |= convoys_.launch(lanes_, now);
  for (Lane* lane : lanes_) turn.has_changed |= launch(*lane, now);
  for (Tenant* tenant : gated_) turn.deadline = std::min(turn.deadline, tenant->gate->end_turn());
  if (has_departures_) turn.has_changed |= evict_departed();
  std::erase_if(lanes_, [&](Lane* lane) { return lane->doze(now); });
  if (turn.has_changed) return turn;

  turn.deadline = std::min({turn.deadline, chores_.deadline(), warden_.deadline()});
  for (Lane* lane : lanes_) plan_sleep(*lane, now, turn);
  if (now < stay_warm_until_) turn.deadline = std::min(turn.deadline, stay_warm_until_);
  return turn;
}

void Engine::rouse_lanes() {
  lanes_.clear();
  gated_.clear();
  has_departures_ = false;
  for (const auto& tenant : tenants_) {
    if (!tenant->is_moving_in) lanes_.insert(lanes_.end(), tenant->lanes.begin(), tenant->lanes.end());
    if (tenant->gate) gated_.push_back(tenant.get());
    has_departures_ |= tenant->has_left;
  }
  warden_.consider(lanes_);
}

bool Engine::launch(Lane& lane, TimePoint now) {
  const std::uint64_t before = lane.flight().launched();
  lane.hold_new_jobs(chores_.is_closed() || !warden_.lets_launch());
  const bool has_changed = lane.launch(now, chores_.let_launch(lane));
  has_departures_ |= lane.tenant().has_left;
  if (lane.flight().launched() == before) return has_changed;
  last_launch_ = now;
  stay_warm_until_ = {};
  seat_.note_launch(&lane, lane.offered_core());
  return true;
}

void Engine::plan_sleep(Lane& lane, TimePoint now, Turn& turn) {
  if (lane.is_spinning(now)) {
    turn.spinning = std::max(turn.spinning.value_or(Wait::yield), lane.options().wait);
    // Each turn then asks the driver, which also tells of faults.
    if (!facilities_.traits.writes_completion) return;
  }
  turn.deadline = std::min(turn.deadline, lane.watch(now, chores_.wanted_from(lane)));

  if (lane.warm_up_time() <= now) {
    lane.warm_up(now > last_launch_ + wake_up_lead && chores_.empty());
    // With a timer this near, the core does not go back into a sleep that empties its caches.
    stay_warm_until_ = now + 2 * wake_up_lead;
  }
  turn.deadline = std::min(turn.deadline, lane.warm_up_time());
}

bool Engine::run_posted() {
  if (!has_posted_) return false;
  std::unique_lock lock(posted_mutex_);
  has_posted_ = false;
  const std::vector<Task> tasks = std::exchange(posted_, {});
  lock.unlock();
  for (const Task& task : tasks) task();
  return true;
}

bool Engine::evict_departed() {
  const std::size_t evicted = std::erase_if(tenants_, [this](const std::shared_ptr<Tenant>& tenant) {
    if (!tenant->has_left ||
        !std::ranges::all_of(tenant->lanes, [](Lane* lane) { return lane->flight().is_empty(); }))
      return false;
    console_.forget(*tenant);
    tenant->lanes.clear();
    tenant->queues = {};
    tenant->programs = {};
    tenant->regions = {};
    return true;
  });
  if (evicted) rouse_lanes();
  return evicted;
}

void Engine::post(Task task) {
  {
    const std::scoped_lock lock(posted_mutex_);
    posted_.push_back(std::move(task));
    has_posted_ = true;
  }
  facilities_.doorbell.ring();
}

void Engine::when_drained(Task task) {
  post([this, task = std::move(task)]() mutable { chores_.add(std::move(task)); });
}

void Engine::admit(std::shared_ptr<Tenant> tenant) { tenants_.push_back(std::move(tenant)); }

void Engine::start_no_more_jobs() { chores_.close(); }

void Engine::retire_finished() {
  const TimePoint now = Clock::now();
  for (Lane* lane : lanes_) lane->retire(now);
}

}  // namespace lull::daemon
