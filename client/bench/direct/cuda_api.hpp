#pragma once

#include <cuda.h>

#include <string>

#include "proto/shared_library.hpp"

namespace lull::bench::direct {

struct CudaApi {
  SharedLibrary library{"libcuda.so.1"};

  LULL_DRIVER_FUNCTION(cuCtxSetCurrent);
  LULL_DRIVER_FUNCTION(cuDeviceGet);
  LULL_DRIVER_FUNCTION(cuDeviceGetAttribute);
  LULL_DRIVER_FUNCTION(cuDeviceGetCount);
  LULL_DRIVER_FUNCTION(cuDeviceGetUuid);
  LULL_DRIVER_FUNCTION(cuDevicePrimaryCtxRelease);
  LULL_DRIVER_FUNCTION(cuDevicePrimaryCtxRetain);
  LULL_DRIVER_FUNCTION(cuDevicePrimaryCtxSetFlags);
  LULL_DRIVER_FUNCTION(cuEventCreate);
  LULL_DRIVER_FUNCTION(cuEventRecord);
  LULL_DRIVER_FUNCTION(cuEventSynchronize);
  LULL_DRIVER_FUNCTION(cuGetErrorName);
  LULL_DRIVER_FUNCTION(cuGraphAddKernelNode);
  LULL_DRIVER_FUNCTION(cuGraphCreate);
  LULL_DRIVER_FUNCTION(cuGraphExecKernelNodeSetParams);
  LULL_DRIVER_FUNCTION(cuGraphInstantiateWithFlags);
  LULL_DRIVER_FUNCTION(cuGraphLaunch);
  LULL_DRIVER_FUNCTION(cuInit);
  LULL_DRIVER_FUNCTION(cuLaunchKernel);
  LULL_DRIVER_FUNCTION(cuMemAlloc);
  LULL_DRIVER_FUNCTION(cuMemFree);
  LULL_DRIVER_FUNCTION(cuMemHostAlloc);
  LULL_DRIVER_FUNCTION(cuMemcpyDtoHAsync);
  LULL_DRIVER_FUNCTION(cuMemcpyHtoDAsync);
  LULL_DRIVER_FUNCTION(cuModuleGetFunction);
  LULL_DRIVER_FUNCTION(cuModuleLoadData);
  LULL_DRIVER_FUNCTION(cuStreamCreate);
  LULL_DRIVER_FUNCTION(cuStreamSynchronize);
};

// By NVRTC, for a chip such as 90.
std::string compile_to_cubin(const std::string& source, int chip);

}  // namespace lull::bench::direct
