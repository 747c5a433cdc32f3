// PTX lets the assembler contract a `mul` and an `add` that name no rounding into one `fma`, which rounds
// once instead of twice. It might choose differently for the fused kernel than it did for the plain one. So
// the choices are guessed and spelled out, and a guess counts only if it assembles to the plain kernel's very
// code.
#pragma once

#include <vector>

#include "daemon/compile/cuda/fusion/module.hpp"

namespace lull::daemon::cuda::fusion {

// Edits that leave the assembler no choice, the likeliest first. None if it has no choice anyway.
std::vector<Edits> guess_contractions(const Module& module, const Selection& selection);

}  // namespace lull::daemon::cuda::fusion
