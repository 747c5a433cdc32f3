#pragma once

#include "daemon/device/cuda/driver.hpp"
#include "daemon/device/device.hpp"

namespace lull::daemon::cuda {

class Function final : public Kernel {
 public:
  CUfunction handle = nullptr;
};

// Makes a cubin of PTX with the driver's own compiler, which stalls nobody.
std::string assemble(const std::string& ptx);

// These stall the context.
Owned<CUmodule> load_module(const std::string& image);
CUfunction find_function(CUmodule module, const std::string& symbol);
std::unique_ptr<Program> load_program(CUdevice device, const Binary& binary);

}  // namespace lull::daemon::cuda
