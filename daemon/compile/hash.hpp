#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace lull::daemon {

// XXH3-128 of a sequence of strings. Where one ends and the next begins is part of the value.
class Hash {
 public:
  Hash& add(std::string_view part);

  std::string hex() const;
  static constexpr std::size_t hex_size = 32;

  bool operator==(const Hash&) const = default;
  bool operator<(const Hash& other) const { return value_ < other.value_; }

 private:
  std::array<std::uint64_t, 2> value_{};
};

}  // namespace lull::daemon
