#include "daemon/worker/chores.hpp"

#include <algorithm>

namespace lull::daemon {

bool Chores::run_if_drained(std::span<Lane* const> lanes, TimePoint now) {
  if (tasks_.empty()) return false;
  if (!std::exchange(is_draining_, true))
    for (Lane* lane : lanes) older_[lane] = lane->flight().launched();
  std::erase_if(older_, [](const auto& entry) { return entry.first->flight().retired() >= entry.second; });
  if (!std::ranges::all_of(lanes, [](Lane* lane) { return lane->flight().is_empty(); })) {
    review_standstill(lanes, now);
    return false;
  }

  if (is_closed_ && std::ranges::any_of(lanes, &Lane::is_amid_job)) return false;

  // A client that leaves brings many at once, and the others get their turn in between.
  constexpr Duration longest_stint = 200us;
  for (const TimePoint end = Clock::now() + longest_stint; !tasks_.empty() && Clock::now() < end;) {
    tasks_.front()();
    tasks_.pop_front();
  }
  is_draining_ = false;
  standstill_ends_ = never;
  barred_.clear();
  return true;
}

void Chores::review_standstill(std::span<Lane* const> lanes, TimePoint now) {
  constexpr Duration longest_standstill = 1ms;
  if (!older_.empty()) return;
  if (standstill_ends_ == never) standstill_ends_ = now + longest_standstill;
  if (now < standstill_ends_) return;
  standstill_ends_ = never;
  for (Lane* lane : lanes) {
    if (lane->flight().is_empty()) continue;
    older_[lane] = lane->flight().launched();
    barred_.insert(lane);
  }
}

bool Chores::let_launch(Lane& lane) const {
  if (is_closed_) return lane.is_amid_job();
  return !is_draining_ || (older_.size() > older_.count(&lane) && !barred_.contains(&lane));
}

std::uint64_t Chores::wanted_from(Lane& lane) const {
  if (!is_draining_) return no_wish;
  if (older_.empty()) return lane.flight().launched();
  const auto older = older_.find(&lane);
  return older == older_.end() ? no_wish : older->second;
}

}  // namespace lull::daemon
