#pragma once

#include "daemon/device/opencl/program.hpp"
#include "proto/opencl.pb.h"

namespace lull::daemon::opencl {

// Makes every kernel of an executable, and describes it in `program`. A driver may know nothing of the
// parameters of a binary, and then `formerly` tells.
std::vector<Function> make_kernels(const Context& context, cl_program executable,
                                   const wire::cl::Program& formerly, wire::cl::Program& program);

}  // namespace lull::daemon::opencl
