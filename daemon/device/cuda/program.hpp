#pragma once

#include <functional>

#include "daemon/device/cuda/driver.hpp"
#include "daemon/device/device.hpp"

namespace lull::daemon::cuda {

class Function final : public Kernel {
 public:
  // Stalls the context.
  Function(CUdevice device, CUmodule module, const std::string& symbol);

  void measure(const Binary& binary, wire::Inspection& inspection) const override;

  CUdevice device;
  CUmodule module;
  CUfunction handle = nullptr;
};

// `shape` must be fitted.
CUDA_KERNEL_NODE_PARAMS launch_parameters(CUfunction function, const Shape& shape, void** values);
void launch_kernel(const CUDA_KERNEL_NODE_PARAMS& parameters, CUstream stream);

// Makes a cubin of PTX with the driver's own compiler, which stalls nobody.
std::string assemble(const std::string& ptx);

// These stall the context.
Owned<CUmodule> load_module(const std::string& image);
std::unique_ptr<Program> load_program(CUdevice device, const Binary& binary,
                                      std::function<void(CUmodule)> before_unloading);

}  // namespace lull::daemon::cuda
