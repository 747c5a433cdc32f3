#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "proto/source.hpp"

namespace lull::daemon {

// A source's options, with those that name files set apart.
struct SortedOptions {
  std::vector<std::filesystem::path> folders;  // from -I, made absolute
  std::vector<std::string> forced_includes;    // from -include
  std::vector<std::string> for_compiler;       // the rest, with `-D X` joined into `-DX`
};

// Throws `invalid_argument` for an option that lacks its value.
SortedOptions sort_options(const Source& source);

}  // namespace lull::daemon
