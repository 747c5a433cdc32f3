// The choices that a client makes and the daemon acts on.
#pragma once

#include <chrono>
#include <cstdint>
#include <lull/error.hpp>
#include <string_view>

namespace lull {

// The values are those of `Language` in lull.proto.
enum class Language : std::uint8_t {
  detect = 0,  // from the file's extension, or else from the text
  opencl = 1,
  cuda = 2,
  ptx = 3,
  cubin = 4,
};

// The values are those of `Wait` in lull.proto.
enum class Wait : std::uint8_t {
  automatic = 0,  // sleep until the job's learned end, then until the device's interrupt
  block = 1,      // sleep until the device's interrupt: the fewest wake-ups
  yield = 2,      // watch memory, and let other threads have the core
  spin = 3,       // watch memory: the lowest latency, for a core in the client and one in the worker
};

// Takes "auto", "block", "yield" or "spin".
LULL_API Wait parse_wait(std::string_view name);

// Takes a number and its unit, such as "500ms", "2.5s", "10m" or "1h"; or "0". `what` names it in the error.
LULL_API std::chrono::nanoseconds parse_duration(std::string_view text, std::string_view what);

}  // namespace lull
