// Which jobs are worth sending to the device together, and what they then cost.
#pragma once

#include <bit>

#include "daemon/schedule/window.hpp"

namespace lull::daemon {

// Launching such a job takes about as long as running it, so it gains nothing from a stream of its own.
inline bool is_tiny(const Load& job) { return job.time <= 20us; }

// How many jobs of `blocks` run side by side, counting on one block for each compute unit.
inline std::uint32_t room_beside(std::uint64_t blocks, std::uint32_t compute_units) {
  return std::max<std::uint64_t>(compute_units / blocks, 1);
}

// The load of `count` jobs like `job` in one launch, of which `width` run at a time.
inline Load fused_load(const Load& job, std::size_t count, std::uint32_t width) {
  return {.calls = 4, .time = job.time * ((count + width - 1) / width), .least_time = job.least_time};
}

// The load of one job that runs beside `width - 1` others.
inline Load fanned_load(const Load& job, std::uint32_t width) {
  return {.calls = 2, .time = job.time / width, .least_time = job.least_time / width};
}

// A graph of fewer jobs saves too little.
inline constexpr std::size_t shortest_chain = 8;

// A graph is kept for each length, so lengths are powers of two. Filling one in takes about half as long as
// running it, so one that is long beside the work in flight would leave the device idle.
inline std::size_t chain_length(std::size_t waiting, const Load& in_flight) {
  constexpr std::size_t longest = 256;
  const std::size_t length =
      std::bit_floor(std::min({waiting, longest, shortest_chain * (1 + 2 * in_flight.calls)}));
  return length < shortest_chain ? 0 : length;
}

// `jobs` is their sum. The driver's queue holds some 3,500 nodes, and timing a tiny job overstates it by far.
inline Load chain_load(const Load& jobs) {
  return {.calls = jobs.calls / 8, .time = jobs.time, .least_time = jobs.least_time / 8};
}

}  // namespace lull::daemon
