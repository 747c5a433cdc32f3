// The terms on which a client shares its device.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

namespace lull {

// Clients that compete for a device get its time in the ratio 1:2:4.
enum class Priority : std::uint8_t { low, normal, high };

struct Terms {
  std::optional<Priority> priority;
  std::optional<double> limit;  // the share of the time that its kernels may run, from 0.001 to 1
  std::optional<int> max_temp;  // no kernel starts on a card this hot, in degrees Celsius; 0 for none
  std::optional<std::chrono::nanoseconds> delay;  // before each kernel, once its turn has come
  std::optional<bool> is_paused;

  bool operator==(const Terms&) const = default;
};

}  // namespace lull
