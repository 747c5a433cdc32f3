#include "tests/conformance/conformance.hpp"

namespace lull::test {
namespace {

constexpr std::string_view source = R"(
// The order of two steps shows in the result.
KERNEL void advance(GLOBAL uint* values, uint salt, uint count) {
  size_t i = get_global_id(0);
  if (i < count) values[i] = values[i] * 31 + salt;
}

KERNEL void combine(GLOBAL const uint* from, GLOBAL uint* to, uint count) {
  size_t i = get_global_id(0);
  if (i < count) to[i] = to[i] * 31 + from[i];
}

// One thread, which writes only at its end.
KERNEL void dawdle(GLOBAL uint* value, uint turns, uint salt) {
  if (get_global_id(0)) return;
  uint state = turns;
  for (uint turn = 0; turn < turns; ++turn) state = state * state + 1013904223u;
  value[0] = value[0] * 31 + salt + (state == 0x12345678u);  // which it is not
}

KERNEL void crash(GLOBAL uint* values, ulong index) { values[index] = 1; }
)";

}  // namespace

Kernel Conformance::kernel(const Client& client, std::string_view name) const {
  return compile(client, source).kernel(name);
}

}  // namespace lull::test
