#pragma once

#include "daemon/worker/resources.hpp"
#include "proto/lull.pb.h"

namespace lull::daemon {

// It may take as long as a compile.
wire::Inspection inspect(const Device& device, const LoadedProgram& program, std::size_t index);

}  // namespace lull::daemon
