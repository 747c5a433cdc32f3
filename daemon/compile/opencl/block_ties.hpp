#pragma once

#include <lull/signature.hpp>

#include "daemon/compile/snapshot.hpp"

namespace lull::daemon::opencl {

// See `Binary::block_ties`. In doubt, there is a tie.
std::vector<std::string> find_block_ties(const Snapshot& source, std::span<const Signature> kernels);

}  // namespace lull::daemon::opencl
