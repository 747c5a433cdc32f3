#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "client/cli/array.hpp"

namespace lull::cli {

// The Python literal in a .npy header: {'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), }
struct NpyDictionary {
  bool is_structured = false;  // `descr` is a list of fields, and the rest was not read
  std::string descr;
  bool fortran_order = false;
  Axes shape;
};

// Nothing if the text is malformed.
std::optional<NpyDictionary> parse_npy_dictionary(std::string_view text);

}  // namespace lull::cli
