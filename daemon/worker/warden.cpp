#include "daemon/worker/warden.hpp"

#include <algorithm>

namespace lull::daemon {
namespace {

// A job that ends this soon is not worth a new worker.
constexpr Duration time_for_cancelled = 100ms;
constexpr Duration time_for_orphans = 10s;

// Of the others' jobs, beyond what they are expected to take.
constexpr Duration time_to_drain = 3s;
constexpr Duration longest_drain = 60s;

constexpr Duration shortest_pause = 2ms;

Duration limit_of(const Lane& lane) {
  const Duration own = lane.options().timeout > 0s ? lane.options().timeout : Duration::max();
  return lane.tenant().has_left ? std::min(own, time_for_orphans) : own;
}

std::string in_seconds(Duration time) {
  return fmt::format("{:g} s", std::chrono::duration<double>(time).count());
}

}  // namespace

void Warden::consider(std::span<Lane* const> lanes) {
  is_needed_ = !lets_launch() || std::ranges::any_of(lanes, [](Lane* lane) {
    return limit_of(*lane) != Duration::max() || lane->stopwatch().first_cancelled();
  });
  if (!is_needed_) deadline_ = never;
}

void Warden::review(std::span<Lane* const> lanes, TimePoint now) {
  deadline_ = never;
  overdue_.clear();
  Duration longest{};
  for (Lane* lane : lanes) {
    if (lane->flight().is_empty()) continue;
    const std::uint64_t cancelled = lane->stopwatch().first_cancelled();
    if (cancelled) deadline_ = std::min(deadline_, now + time_for_cancelled / 4);
    if (const Overdue suspect{lane, cancelled <= lane->flight().front() ? cancelled : 0};
        is_overdue(suspect, now)) {
      overdue_.push_back(suspect);
    } else {
      longest = std::max(longest, lane->flight().load().time);
    }
  }
  // One that ends after all is let off.
  if (overdue_.empty()) {
    kill_at_ = never;
    return;
  }
  if (lets_launch()) kill_at_ = now + std::min(time_to_drain + 2 * longest, longest_drain);
  if (now >= kill_at_ || are_the_others_done(lanes)) condemn();
  deadline_ = now + shortest_pause;
}

bool Warden::is_overdue(const Overdue& suspect, TimePoint now) {
  const Duration limit = suspect.cancelled ? time_for_cancelled : limit_of(*suspect.lane);
  if (limit == Duration::max()) return false;
  const Duration left = limit - suspect.lane->stopwatch().read(now);
  // Nobody tells the engine when one batch follows another.
  deadline_ = std::min(deadline_, now + std::max(std::min(left, limit / 4), shortest_pause));
  return left <= 0s;
}

bool Warden::are_the_others_done(std::span<Lane* const> lanes) const {
  // Whatever a lane waits for is among these too.
  return std::ranges::all_of(lanes, [&](Lane* lane) {
    if (lane->flight().is_empty()) return !lane->is_amid_job();
    return lane->stopwatch().is_waiting() ||
           std::ranges::find(overdue_, lane, &Overdue::lane) != overdue_.end();
  });
}

void Warden::condemn() const {
  std::string deed;
  for (const auto& [lane, cancelled] : overdue_) {
    deed = lane->tenant().has_left ? "ran on after that client had gone"
           : cancelled             ? "was cancelled while it ran"
                                   : "ran past its timeout of " + in_seconds(lane->options().timeout);
    const Error error(cancelled ? ErrorCode::cancelled : ErrorCode::timed_out, "the job " + deed);
    lane->tenant().tell_overdue(lane->options().id, cancelled, cancelled ? cancelled : lane->flight().front(),
                                error);
  }
  const std::string& owner = overdue_.back().lane->options().owner;
  fail(ErrorCode::interrupted, "its worker was ended because a job of {} {}",
       owner.empty() ? "another client" : owner, deed);
}

}  // namespace lull::daemon
