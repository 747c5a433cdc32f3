#pragma once

#include <lull/signature.hpp>
#include <string>
#include <vector>

#include "daemon/compile/snapshot.hpp"

namespace lull::daemon::cuda {

// Asks NVRTC for the parameter types that the kernels' symbols leave open, in a run that makes no code.
// A kernel that it cannot be asked about keeps what its PTX told, which includes every size.
void probe_types(const Snapshot& source, const std::vector<std::string>& options,
                 std::vector<Signature>& kernels);

}  // namespace lull::daemon::cuda
