#pragma once

#include <lull/signature.hpp>
#include <map>
#include <set>
#include <string>

#include "daemon/compile/opencl/program_builder.hpp"

namespace lull::daemon::opencl {

// The built-in type of this name, as OpenCL C lays it out.
std::optional<Type> built_in_type(std::string_view name);

// Asks the compiler what the program's own type names stand for, by a build that runs nothing. Leaves out
// those that have no size, such as samplers and structs that are only declared.
std::map<std::string, Type> probe_types(const ProgramBuilder& builder, const std::set<std::string>& names);

}  // namespace lull::daemon::opencl
