#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

namespace lull {

// Also reads pipes. Throws `invalid_argument`, naming the file, if it cannot be read or is over `limit`.
std::string read_file(const std::filesystem::path& file, std::size_t limit);

// $XDG_CONFIG_HOME, or else ~/.config; empty if neither variable is an absolute path.
std::filesystem::path configuration_home();

}  // namespace lull
