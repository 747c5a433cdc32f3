#pragma once

#include <memory>

#include "daemon/compile/compiler.hpp"
#include "daemon/device/opencl/driver.hpp"

namespace lull::daemon {

// `context` has no other device, and must outlive the compiler.
std::unique_ptr<Compiler> make_opencl_compiler(cl_context context, cl_device_id device);

// A built program, ready for clCreateKernel.
opencl::Owned<cl_program> load_opencl_binary(cl_context context, cl_device_id device, const Binary& binary);

}  // namespace lull::daemon
