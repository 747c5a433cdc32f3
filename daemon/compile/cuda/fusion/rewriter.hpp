#pragma once

#include <string>

#include "daemon/compile/compiler.hpp"
#include "daemon/compile/cuda/fusion/module.hpp"

namespace lull::daemon::cuda::fusion {

// All of a fused kernel but its image.
FusedKernel lay_out_table(const Module& module, const Symbol& kernel, std::uint32_t table_bytes);

// Makes each block take its arguments from its job's row of the table, and see only its job's part of the
// grid.
Edits redirect_to_table(const Module& module, const Selection& selection, const FusedKernel& table,
                        std::uint32_t grid_z);

}  // namespace lull::daemon::cuda::fusion
