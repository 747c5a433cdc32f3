// How much of a queue is on the device at once, and where its completion marks go.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "proto/predictor.hpp"

namespace lull::daemon {

// An amount of work in a driver's queue.
struct Load {
  std::uint32_t calls = 0;
  Duration time{};        // what it will probably take
  Duration least_time{};  // what it is unlikely to take less than

  Load& operator+=(const Load& more) {
    calls += more.calls;
    time += more.time;
    least_time += more.least_time;
    return *this;
  }
  Load& operator-=(const Load& less) { return *this += {-less.calls, -less.time, -less.least_time}; }
};

// A launch into a full driver queue spins, so the count stays well below that. The time bounds how long a
// load, a free or a leaving client waits for the device.
inline constexpr std::uint32_t window_calls = 256;
inline constexpr Duration window_time = 100ms;

// The most by which a mark may report a job late.
inline constexpr Duration longest_batch = 8ms;

inline Load load_of(const std::optional<Forecast>& forecast) {
  return forecast ? Load{1, forecast->median, forecast->low} : Load{1, longest_batch, 0ns};
}

inline bool is_known(const Load& load) { return load.time - load.least_time < longest_batch; }

// Two calls always fit, so that the device has its next job however long they are.
inline bool has_room(const Load& in_flight) {
  return in_flight.calls < 2 || (in_flight.calls < window_calls && in_flight.time < window_time);
}

// A full window is topped up only at half, which makes few wake-ups.
inline bool is_due_for_refill(const Load& in_flight) {
  return in_flight.calls < 2 || (in_flight.calls <= window_calls / 2 && in_flight.time <= window_time / 2);
}

// Whether to end the batch before `next`. A mark costs the device about 2 us, so a deep queue gets few; a
// shallow one gets one for each job, since its client is likely waiting to submit another.
inline bool ends_batch(const Load& batch, const Load& next, std::uint64_t backlog_calls) {
  constexpr Duration shortest_batch = 50us;
  const Duration together = batch.time + next.time;
  if (together < shortest_batch) return false;
  return together > longest_batch || batch.calls >= std::min<std::uint64_t>(backlog_calls, window_calls) / 8;
}

// Other queues can wait only for the end of a batch. So one that feeds them is short, and does not take in a
// wait that would hold back what it has done.
inline bool ends_feeding_batch(const Load& batch, bool has_kernels, bool next_waits) {
  constexpr Duration usual = 120us;
  return batch.time >= usual || (next_waits && (has_kernels || batch.time >= usual / 2));
}

// Whether the end of `batch` gets an interrupt though nobody waits for it yet. Each costs some 25 us of CPU,
// so there are only enough to refill the window by, and to follow work of unknown length.
inline bool deserves_interrupt(const Load& batch, const Load& since_last) {
  return !is_known(batch) || since_last.calls >= window_calls / 4 || since_last.time >= window_time / 4;
}

}  // namespace lull::daemon
