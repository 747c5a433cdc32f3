#pragma once

#include "daemon/compile/cuda/fusion/module.hpp"

namespace lull::daemon::cuda::fusion {

// The kernel and all that it reaches. Refuses it unless every part is known to mean the same in a larger grid
// and in another module.
Selection vet(const Module& module, std::string_view kernel);

}  // namespace lull::daemon::cuda::fusion
