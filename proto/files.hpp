#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

namespace lull {

// Also reads pipes. Throws `invalid_argument`, naming the file, if it cannot be read or is over `limit`.
std::string read_file(const std::filesystem::path& file, std::size_t limit);

}  // namespace lull
