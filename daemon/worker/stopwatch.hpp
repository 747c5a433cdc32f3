#pragma once

#include <deque>
#include <set>

#include "daemon/worker/flight.hpp"

namespace lull::daemon {

// Tells how long the oldest batch of one queue has had the device. It knows only what it sees when it is
// read, so it may understate that by the time between two readings.
class Stopwatch {
 public:
  explicit Stopwatch(const Flight& flight) : flight_(flight) {}

  // The record `sequence` waits on the device until `other` has got to `until`. That time does not count.
  void note_wait(std::uint64_t sequence, const Flight& other, std::uint64_t until);
  void cancel(std::uint64_t sequence) { cancelled_.insert(sequence); }
  // The first unfinished record that was cancelled, or 0.
  std::uint64_t first_cancelled();

  // The flight must not be empty for these.
  bool is_waiting() const;
  Duration read(TimePoint now);

 private:
  struct Wait {
    std::uint64_t sequence;
    const Flight* other;
    std::uint64_t until;
  };

  const Flight& flight_;
  std::deque<Wait> waits_;
  std::set<std::uint64_t> cancelled_;
  std::uint64_t running_ = 0;  // where the batch ends that has run `since_`
  TimePoint since_;
};

}  // namespace lull::daemon
