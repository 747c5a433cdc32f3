#include "daemon/worker/stopwatch.hpp"

#include <algorithm>

namespace lull::daemon {

void Stopwatch::note_wait(std::uint64_t sequence, const Flight& other, std::uint64_t until) {
  while (!waits_.empty() && waits_.front().sequence <= flight_.retired()) waits_.pop_front();
  waits_.push_back({sequence, &other, until});
}

std::uint64_t Stopwatch::first_cancelled() {
  cancelled_.erase(cancelled_.begin(), cancelled_.upper_bound(flight_.retired()));
  return cancelled_.empty() ? 0 : *cancelled_.begin();
}

bool Stopwatch::is_waiting() const {
  return std::ranges::any_of(waits_, [&](const Wait& wait) {
    return wait.sequence > flight_.retired() && wait.sequence <= flight_.front() &&
           wait.other->retired() < wait.until;
  });
}

Duration Stopwatch::read(TimePoint now) {
  const std::uint64_t running = is_waiting() ? 0 : flight_.front();
  if (std::exchange(running_, running) != running || !running) since_ = now;
  return now - since_;
}

}  // namespace lull::daemon
