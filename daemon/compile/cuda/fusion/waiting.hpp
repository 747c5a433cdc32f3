#pragma once

#include "daemon/compile/cuda/fusion/module.hpp"

namespace lull::daemon::cuda::fusion {

// Whether a loop polls memory that another block can write. That ends only if the writer is on the chip too.
// Cards start blocks in order, which keeps a job's blocks together, but CUDA does not promise it; and a fused
// kernel may take more registers, so that a grid which just fitted no longer does.
bool may_wait_for_other_blocks(const Symbol& function);

}  // namespace lull::daemon::cuda::fusion
