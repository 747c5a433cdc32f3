#pragma once

#include <fmt/format.h>

#include <array>
#include <string>

namespace lull::daemon {

using Uuid = std::array<unsigned char, 16>;

inline std::string to_text(const Uuid& uuid) {
  const auto part = [&](int first, int end) { return fmt::join(uuid.data() + first, uuid.data() + end, ""); };
  return fmt::format("{:02x}-{:02x}-{:02x}-{:02x}-{:02x}", part(0, 4), part(4, 6), part(6, 8), part(8, 10),
                     part(10, 16));
}

}  // namespace lull::daemon
