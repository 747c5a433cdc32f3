// Shares of a device that can be split into equal parts.
#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <vector>

namespace lull::daemon {

// Neighbouring parts. None at all stands for the whole device.
struct Parts {
  std::uint32_t first = 0;
  std::uint32_t count = 0;

  auto operator<=>(const Parts&) const = default;  // NOLINT(modernize-use-nullptr)
};

// The shortest free run that has at least `wanted` parts, or else the longest that there is.
inline Parts free_run(std::vector<Parts> taken, std::uint32_t all, std::uint32_t wanted) {
  std::ranges::sort(taken, {}, &Parts::first);
  taken.push_back({all, 0});
  Parts best;
  std::uint32_t next = 0;
  for (const Parts& each : taken) {
    const std::uint32_t end = std::min(each.first, all);
    const std::uint32_t length = end - std::min(next, end);
    if (best.count < wanted ? length > best.count : length >= wanted && length < best.count)
      best = {next, length};
    next = std::max(next, each.first + each.count);
  }
  return best;
}

}  // namespace lull::daemon
