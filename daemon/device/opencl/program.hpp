#pragma once

#include "daemon/device/device.hpp"
#include "daemon/device/opencl/context.hpp"

namespace lull::daemon::opencl {

class Function final : public Kernel {
 public:
  Owned<cl_kernel> handle;
};

std::unique_ptr<Program> load_program(const Context& context, const Binary& binary);

}  // namespace lull::daemon::opencl
