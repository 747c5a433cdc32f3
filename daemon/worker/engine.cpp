#include "daemon/worker/engine.hpp"

#include <pthread.h>

#include <algorithm>
#include <thread>

namespace lull::daemon {

Engine::Engine(const DeviceTraits& traits, WorkerCounters& counters)
    : doorbell_page_(SharedMemory::create("lull-doorbell", sizeof(Doorbell))),
      facilities_{traits, doorbell_page_.as<Doorbell>(), counters} {}

void Engine::run() {
  ::pthread_setname_np(::pthread_self(), "lull-engine");
  const PunctualTimers punctual;
  Doorbell& doorbell = facilities_.doorbell;
  // Between announcing sleep and sleeping comes one more turn, for whoever saw the engine awake and did not
  // ring.
  for (bool has_announced_sleep = false;;) {
    const std::uint32_t rings = doorbell.rings;
    const Turn last = turn();
    const bool may_sleep = !last.has_changed && !last.spinning;
    if (may_sleep && has_announced_sleep) futex_wait(doorbell.rings, rings, last.deadline);
    if (may_sleep || has_announced_sleep) doorbell.asleep = has_announced_sleep = !has_announced_sleep;
    if (last.spinning == Wait::yield) std::this_thread::yield();
    if (last.spinning == Wait::spin) spin_once();
  }
}

Engine::Turn Engine::turn() {
  for_each_lane([](Tenant&, Lane& lane) { lane.look(); });
  Turn turn{.has_changed = run_posted()};

  TimePoint now = Clock::now();
  for_each_lane([&](Tenant&, Lane& lane) { turn.has_changed |= lane.retire(now); });
  std::erase_if(older_than_chores_,
                [](const auto& entry) { return entry.first->flight().retired() >= entry.second; });
  if (run_chores_if_drained()) {
    turn.has_changed = true;
    now = Clock::now();
  }

  for_each_lane([&](Tenant& tenant, Lane& lane) {
    const bool others_delay_the_drain = older_than_chores_.size() > older_than_chores_.count(&lane);
    turn.has_changed |= launch(tenant, lane, now, chores_.empty() || others_delay_the_drain);
  });
  evict_departed();
  if (turn.has_changed) return turn;

  for_each_lane([&](Tenant&, Lane& lane) { plan_sleep(lane, now, turn); });
  if (now < stay_warm_until_) turn.deadline = std::min(turn.deadline, stay_warm_until_);
  return turn;
}

bool Engine::launch(Tenant& tenant, Lane& lane, TimePoint now, bool may_launch) {
  try {
    if (!lane.launch(now, may_launch)) return false;
    last_launch_ = now;
    stay_warm_until_ = {};
  } catch (const Error& error) {
    if (error.code() != ErrorCode::protocol) throw;
    lane.flight().end_batch();
    tenant.has_left = true;
    tenant.expel(error);
  }
  return true;
}

void Engine::plan_sleep(Lane& lane, TimePoint now, Turn& turn) {
  std::uint64_t wanted = no_wish;
  if (!chores_.empty()) {
    const auto older = older_than_chores_.find(&lane);
    if (older != older_than_chores_.end()) wanted = older->second;
    if (older_than_chores_.empty()) wanted = lane.flight().launched();
  }

  if (lane.is_spinning(now)) {
    turn.spinning = std::max(turn.spinning.value_or(Wait::yield), lane.options().wait);
    // Each turn then asks the driver, which also tells of faults.
    if (!facilities_.traits.writes_completion) return;
  }
  turn.deadline = std::min(turn.deadline, lane.watch(now, wanted));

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

bool Engine::run_chores_if_drained() {
  if (chores_.empty()) return false;
  bool is_drained = true;
  for_each_lane([&](Tenant&, Lane& lane) { is_drained &= lane.flight().is_empty(); });
  if (is_drained)
    for (const Task& chore : std::exchange(chores_, {})) chore();
  return is_drained;
}

void Engine::evict_departed() {
  std::erase_if(tenants_, [](const std::shared_ptr<Tenant>& tenant) {
    if (!tenant->has_left ||
        !std::ranges::all_of(tenant->lanes, [](Lane* lane) { return lane->flight().is_empty(); }))
      return false;
    tenant->lanes.clear();
    tenant->queues = {};
    tenant->programs = {};
    tenant->regions = {};
    return true;
  });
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
  post([this, task = std::move(task)] {
    if (chores_.empty())
      for_each_lane([&](Tenant&, Lane& lane) { older_than_chores_[&lane] = lane.flight().launched(); });
    chores_.push_back(task);
  });
}

void Engine::admit(std::shared_ptr<Tenant> tenant) { tenants_.push_back(std::move(tenant)); }

void Engine::retire_finished() {
  const TimePoint now = Clock::now();
  for_each_lane([&](Tenant&, Lane& lane) { lane.retire(now); });
}

}  // namespace lull::daemon
