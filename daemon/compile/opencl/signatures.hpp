#pragma once

#include <lull/signature.hpp>
#include <vector>

#include "daemon/compile/opencl/program_builder.hpp"

namespace lull::daemon::opencl {

// `program` is what `builder` built.
std::vector<Signature> read_signatures(const ProgramBuilder& builder, cl_program program);

}  // namespace lull::daemon::opencl
