#pragma once

#include "client/src/access.hpp"
#include "client/src/queue_state.hpp"

namespace lull::detail {

// Checks and sets all arguments. Arrays are left to be placed: lull's own go in `arrays`, and the indices of
// ordinary ones in `ordinary`, or are refused if that is null. Empty arrays stay null pointers.
void set_arguments(const LoadedKernel& kernel, std::span<const Argument> arguments, LaunchBuilder& launch,
                   Few<ArrayArgument>& arrays, Few<std::size_t>* ordinary);

}  // namespace lull::detail
