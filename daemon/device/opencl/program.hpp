#pragma once

#include "daemon/device/device.hpp"
#include "daemon/device/opencl/context.hpp"

namespace lull::daemon::opencl {

class Function final : public Kernel {
 public:
  void measure(const Binary& binary, wire::Inspection& inspection) const override;

  cl_device_id device = nullptr;
  Owned<cl_kernel> handle;
};

std::unique_ptr<Program> load_program(const Context& context, const Binary& binary);

}  // namespace lull::daemon::opencl
