#pragma once

#include <string>
#include <vector>

#include "daemon/compile/cuda/fusion/fuse.hpp"

namespace lull::daemon::cuda::fusion {

// The assembler inside NVRTC, as these options set it up. The driver's own may be of another version, ignores
// options such as --maxrregcount, and refuses PTX that is newer than itself.
Assembler nvrtc_assembler(std::vector<std::string> options);

}  // namespace lull::daemon::cuda::fusion
