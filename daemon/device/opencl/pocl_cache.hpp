#pragma once

#include <optional>
#include <string>

namespace lull::daemon::opencl {

// PoCL offers no device, or builds nothing, without a cache that it can write. If its own will not do, this
// moves it beside the daemon's socket, or else returns what is wrong. Call it before any driver is loaded.
std::optional<std::string> provide_pocl_cache();

}  // namespace lull::daemon::opencl
