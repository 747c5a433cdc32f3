#pragma once

#include <optional>
#include <string>

namespace lull {

// In a batch job, a file name that only those of its processes have which can share a daemon.
std::optional<std::string> batch_job();

}  // namespace lull
