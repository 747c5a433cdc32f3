#pragma once

#include <string_view>

namespace lull::test {

// For kernels/portable.h.
inline constexpr std::string_view recovery_source = R"(
FUNCTION uint dawdled(ulong turns) {
  uint state = (uint)turns;
  for (ulong turn = 0; turn < turns; ++turn) state = state * state + 1013904223u;
  return state == 0x12345678u;  // which it is not
}

// The order of two steps shows in the result. The first value is written last, after `turns`.
KERNEL void advance(GLOBAL uint* values, uint salt, uint count, ulong turns) {
  size_t i = get_global_id(0);
  if (i < count) values[i] = values[i] * 31 + salt + (i ? 0 : dawdled(turns));
}

KERNEL void combine(GLOBAL const uint* from, GLOBAL uint* to, uint count, ulong turns) {
  size_t i = get_global_id(0);
  if (i < count) to[i] = to[i] * 31 + from[i] + (i ? 0 : dawdled(turns));
}

// Counts how often a job begins and ends. lull takes the ledger for unwritten, so it stays readable.
KERNEL void tally(GLOBAL const uint* ledger, uint job, ulong turns) {
  GLOBAL uint* counts = (GLOBAL uint*)ledger + 2 * job;
  uint zero = atomic_add(counts, 1) >> 31;
  atomic_add(counts + 1, 1 + dawdled(turns + zero));
}

KERNEL void dwell(GLOBAL uint* value, ulong turns) { value[0] = dawdled(turns); }

KERNEL void spread(GLOBAL uint* first, GLOBAL uint* second, GLOBAL uint* third, uint value, ulong turns) {
  *first = *second = *third = value + dawdled(turns);
}

KERNEL void crash(GLOBAL uint* values) { values[1UL << 44] = 1; }
)";

// Turns that take about as long on a CPU as on a GPU, give or take a factor of three.
inline constexpr unsigned long turns_a_millisecond = 500'000;
// It ends by itself, but no test waits for that.
inline constexpr unsigned long endless = 14'000 * turns_a_millisecond;

constexpr unsigned stepped(unsigned value, unsigned salt) { return value * 31 + salt; }

}  // namespace lull::test
