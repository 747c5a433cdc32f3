#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lull {

// Entries are "NAME=value".
using Environment = std::vector<std::string>;

Environment own_environment();

// Whether the entry decides which drivers and devices a process sees, or how they behave.
bool is_driver_variable(std::string_view entry);

}  // namespace lull
