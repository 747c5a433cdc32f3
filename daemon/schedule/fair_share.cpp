#include "daemon/schedule/fair_share.hpp"

#include <utility>

namespace lull::daemon {
namespace {

// How far behind the others idling can put a client.
constexpr Duration most_credit = 10ms;
// Nobody waits longer for one kernel of another's. The device then shares itself in its own way.
constexpr Duration longest_turn = 100ms;
constexpr Duration highest_charge = 1s;
// A client that waits for each job keeps its place while it submits the next.
constexpr Duration longest_grace = 500us;

int weight_of(Priority priority) { return 1 << std::min(int(priority), int(Priority::high)); }

}  // namespace

TimePoint FairShare::ask(TimePoint now) {
  if (!std::exchange(is_waiting_, true)) join_the_line();
  // Before looking at the others, so that one who finishes meanwhile sees it.
  own_.claims_until = now + 2 * longest_turn;
  own_.is_waiting = true;
  if (const TimePoint until = blocked_until(now); until > now) return std::min(until, now + longest_turn);

  own_.is_waiting = is_waiting_ = false;
  own_.claims_until = now + longest_turn;
  own_.last_start_tag = tag_;
  return now;
}

void FairShare::join_the_line() {
  for (const Contender& other : commons_.contenders_in_use())
    if (is_rival(other)) tag_ = std::max(tag_, other.last_start_tag.load() - most_credit);
  own_.tag = tag_;
}

TimePoint FairShare::blocked_until(TimePoint now) const {
  TimePoint until = now;
  bool priorities_differ = false;
  for (const Contender& other : commons_.contenders_in_use()) {
    const TimePoint claim = other.claims_until;
    if (!is_rival(other) || claim <= now) continue;
    priorities_differ |= other.priority != own_.priority;
    if (std::pair(other.tag.load(), &other) < std::pair<Duration, const Contender*>(tag_, &own_))
      until = std::max(until, claim);
  }
  // Equals do better side by side.
  return priorities_differ ? until : now;
}

bool FairShare::finish(Duration used, TimePoint now) {
  own_.tag = tag_ += std::min(used, highest_charge) / weight_of(own_.priority);
  own_.claims_until = now + std::min(used / 2, longest_grace);
  return do_others_wait();
}

bool FairShare::withdraw() {
  if (!std::exchange(is_waiting_, false)) return false;
  own_.is_waiting = false;
  own_.claims_until = TimePoint();
  return do_others_wait();
}

bool FairShare::do_others_wait() const {
  return std::ranges::any_of(commons_.contenders_in_use(),
                             [&](const Contender& other) { return is_rival(other) && other.is_waiting; });
}

}  // namespace lull::daemon
