#pragma once

#include <filesystem>
#include <lull/lull.hpp>

#include "client/cli/array.hpp"

namespace lull::cli {

// Reads a .npy or raw file into a new host array, little-endian and rows first. A raw file is taken as a row
// of the parameter's elements.
Array read_array(const Client& client, const std::filesystem::path& path, const Parameter& parameter);

}  // namespace lull::cli
