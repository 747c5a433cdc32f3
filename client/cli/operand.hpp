// The ARGs of `lull run`, as far as their text alone tells.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "client/cli/array.hpp"

namespace lull::cli {

struct Operand {
  enum class Kind : std::uint8_t { number, in, out, inout, local };

  Kind kind = Kind::number;
  std::string text;
  std::filesystem::path input;    // in, inout
  std::filesystem::path output;   // out, inout
  Axes shape;                     // out
  std::optional<Type> element;    // out, if its TYPE is given
  std::uint64_t local_bytes = 0;  // local
};

Operand parse_operand(std::string_view text);

}  // namespace lull::cli
