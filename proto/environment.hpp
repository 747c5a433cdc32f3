#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lull {

// Entries are "NAME=value".
using Environment = std::vector<std::string>;

Environment own_environment();

// Undoes what `lull exec` did to the OpenCL loader's variables, whose former values it keeps with LULL_
// before their names.
Environment with_real_drivers(Environment entries);

// Set in the processes that load drivers. There, lull's own OpenCL driver offers nothing.
inline constexpr const char* worker_variable = "LULL_WORKER";

// Whether the entry decides which drivers and devices a process sees, or how they behave.
bool is_driver_variable(std::string_view entry);

}  // namespace lull
