#pragma once

#include <string_view>
#include <vector>

namespace lull::daemon {

struct Includes {
  // Parts of the text, with their quotes or angle brackets.
  std::vector<std::string_view> names;
  // False if only a preprocessor could tell some name, as in `#include MACRO`.
  bool complete = true;
};

// What `#include` and `__has_include` name, in every branch of every `#if`.
Includes find_includes(std::string_view text);

}  // namespace lull::daemon
