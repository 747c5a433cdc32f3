#pragma once

#include <charconv>
#include <cstdint>

#include "proto/fail.hpp"
#include "proto/text.hpp"

namespace lull {

// A count of compute units, where 0 or no text stands for the whole device. `what` names it in the error.
inline std::uint32_t parse_units(std::string_view text, std::string_view what) {
  std::uint32_t units = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), units);
  if (!text.empty() && (error != std::errc() || end != text.end()))
    fail(ErrorCode::invalid_argument, "{} takes a count of compute units, not '{}'", what, printable(text));
  return units;
}

}  // namespace lull
