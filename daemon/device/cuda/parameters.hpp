#pragma once

#include "daemon/device/cuda/memory.hpp"
#include "daemon/device/cuda/program.hpp"

namespace lull::daemon::cuda {

// Puts launches into the driver's terms.
class Parameters {
 public:
  // Valid until the next call.
  CUDA_KERNEL_NODE_PARAMS of(const Launch& launch) {
    const std::size_t count = launch.arguments.size();
    addresses_.resize(count);
    values_.resize(count);
    for (std::size_t index = 0; index < count; ++index) {
      const LaunchArgument& argument = launch.arguments[index];
      addresses_[index] = address_of(argument.range);
      values_[index] = argument.value ? const_cast<void*>(argument.value) : &addresses_[index];
    }
    return launch_parameters(static_cast<Function*>(launch.kernel)->handle, launch.shape, values_.data());
  }

 private:
  std::vector<CUdeviceptr> addresses_;
  std::vector<void*> values_;
};

}  // namespace lull::daemon::cuda
