#pragma once

#include "daemon/compile/cuda/fusion/module.hpp"

namespace lull::daemon::cuda::fusion {

// A fused kernel is a module of its own, with its own copy of each variable. Refuses the kernel unless no
// code could tell this variable from its copy.
void check_can_be_copied(const Module& module, const Symbol& variable);

}  // namespace lull::daemon::cuda::fusion
