// The header of NumPy's .npy files, versions 1 to 3.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "client/cli/array.hpp"
#include "client/cli/input_file.hpp"

namespace lull::cli {

struct NpyHeader {
  Layout layout;
  bool is_big_endian = false;
  bool is_fortran_order = false;
};

// Leaves `file` at its data, which is checked to have the size that the header gives.
NpyHeader read_npy_header(InputFile& file);

// A vector gets a last axis for its lanes, padding included, and a struct one for its bytes.
Layout in_numpy_terms(Type element, Axes axes);

// For a layout in NumPy's terms.
std::string npy_header_for(const Layout& layout);

// Such as "float32".
std::optional<Type> type_with_numpy_name(std::string_view name);

}  // namespace lull::cli
