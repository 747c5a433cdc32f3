// The CUDA driver's functions, and owners for its objects.
#pragma once

#include <cuda.h>

#include <memory>
#include <optional>
#include <string_view>

#include "proto/shared_library.hpp"

namespace lull::daemon::cuda {

struct Driver {
  SharedLibrary library{"libcuda.so.1"};

  LULL_DRIVER_FUNCTION(cuCtxSetCurrent);
  LULL_DRIVER_FUNCTION(cuDeviceGet);
  LULL_DRIVER_FUNCTION(cuDeviceGetAttribute);
  LULL_DRIVER_FUNCTION(cuDeviceGetCount);
  LULL_DRIVER_FUNCTION(cuDeviceGetName);
  LULL_DRIVER_FUNCTION(cuDeviceGetUuid);
  LULL_DRIVER_FUNCTION(cuDevicePrimaryCtxRetain);
  LULL_DRIVER_FUNCTION(cuDevicePrimaryCtxSetFlags);
  LULL_DRIVER_FUNCTION(cuDeviceTotalMem);
  LULL_DRIVER_FUNCTION(cuDriverGetVersion);
  LULL_DRIVER_FUNCTION(cuEventCreate);
  LULL_DRIVER_FUNCTION(cuEventDestroy);
  LULL_DRIVER_FUNCTION(cuEventQuery);
  LULL_DRIVER_FUNCTION(cuEventRecord);
  LULL_DRIVER_FUNCTION(cuEventSynchronize);
  LULL_DRIVER_FUNCTION(cuFuncGetAttribute);
  LULL_DRIVER_FUNCTION(cuFuncSetAttribute);
  LULL_DRIVER_FUNCTION(cuGetErrorName);
  LULL_DRIVER_FUNCTION(cuGetErrorString);
  LULL_DRIVER_FUNCTION(cuGraphAddKernelNode);
  LULL_DRIVER_FUNCTION(cuGraphCreate);
  LULL_DRIVER_FUNCTION(cuGraphDestroy);
  LULL_DRIVER_FUNCTION(cuGraphExecDestroy);
  LULL_DRIVER_FUNCTION(cuGraphExecKernelNodeSetParams);
  LULL_DRIVER_FUNCTION(cuGraphInstantiateWithFlags);
  LULL_DRIVER_FUNCTION(cuGraphLaunch);
  LULL_DRIVER_FUNCTION(cuInit);
  LULL_DRIVER_FUNCTION(cuLaunchKernel);
  LULL_DRIVER_FUNCTION(cuLinkAddData);
  LULL_DRIVER_FUNCTION(cuLinkComplete);
  LULL_DRIVER_FUNCTION(cuLinkCreate);
  LULL_DRIVER_FUNCTION(cuLinkDestroy);
  LULL_DRIVER_FUNCTION(cuMemAddressFree);
  LULL_DRIVER_FUNCTION(cuMemAddressReserve);
  LULL_DRIVER_FUNCTION(cuMemCreate);
  LULL_DRIVER_FUNCTION(cuMemExportToShareableHandle);
  LULL_DRIVER_FUNCTION(cuMemGetAllocationGranularity);
  LULL_DRIVER_FUNCTION(cuMemGetInfo);
  LULL_DRIVER_FUNCTION(cuMemHostGetDevicePointer);
  LULL_DRIVER_FUNCTION(cuMemHostRegister);
  LULL_DRIVER_FUNCTION(cuMemHostUnregister);
  LULL_DRIVER_FUNCTION(cuMemImportFromShareableHandle);
  LULL_DRIVER_FUNCTION(cuMemMap);
  LULL_DRIVER_FUNCTION(cuMemRelease);
  LULL_DRIVER_FUNCTION(cuMemSetAccess);
  LULL_DRIVER_FUNCTION(cuMemUnmap);
  LULL_DRIVER_FUNCTION(cuMemcpyAsync);
  LULL_DRIVER_FUNCTION(cuMemsetD8Async);
  LULL_DRIVER_FUNCTION(cuModuleGetFunction);
  LULL_DRIVER_FUNCTION(cuModuleLoadData);
  LULL_DRIVER_FUNCTION(cuModuleUnload);
  LULL_DRIVER_FUNCTION(cuOccupancyMaxActiveBlocksPerMultiprocessor);
  LULL_DRIVER_FUNCTION(cuStreamBatchMemOp);
  LULL_DRIVER_FUNCTION(cuStreamCreateWithPriority);
  LULL_DRIVER_FUNCTION(cuStreamDestroy);
  LULL_DRIVER_FUNCTION(cuStreamWaitEvent);
  LULL_DRIVER_FUNCTION(cuStreamWriteValue64);

  // By its first symbol: newer headers name one that older drivers lack.
  using ElapsedTime = CUresult(float*, CUevent, CUevent);
  ElapsedTime* const elapsed_time = library.find<ElapsedTime>("cuEventElapsedTime");
};

// Loads the driver on first use. Throws `no_device` if there is none.
const Driver& driver();

// Makes the process's one context. From then on `current` gives it to each thread that calls.
void create_context(CUdevice device);
const Driver& current();

// With the code that fits `status`, unless one is given.
[[noreturn]] void fail_with(CUresult status, std::string_view action, std::optional<ErrorCode> code = {});

inline void check(CUresult status, std::string_view action) {
  if (status != CUDA_SUCCESS) fail_with(status, action);
}

int attribute(CUdevice device, CUdevice_attribute which);

// Such as "13.0": the newest CUDA that the driver supports.
std::string driver_version();

struct Destroy {
  void operator()(CUevent event) const { current().cuEventDestroy(event); }
  void operator()(CUgraph graph) const { current().cuGraphDestroy(graph); }
  void operator()(CUgraphExec graph) const { current().cuGraphExecDestroy(graph); }
  void operator()(CUlinkState linker) const { current().cuLinkDestroy(linker); }
  void operator()(CUmodule module) const { current().cuModuleUnload(module); }
  void operator()(CUstream stream) const { current().cuStreamDestroy(stream); }
};

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroy>;

// Calls a function whose first parameter receives a new handle.
template <class Handle, class... Parameters, class... Arguments>
Owned<Handle> create(std::string_view action, CUresult (*function)(Handle*, Parameters...),
                     Arguments... arguments) {
  Handle handle = nullptr;
  check(function(&handle, arguments...), action);
  return Owned<Handle>(handle);
}

Owned<CUstream> new_stream(bool is_urgent = false);
Owned<CUevent> record_event(CUstream stream, unsigned flags);

}  // namespace lull::daemon::cuda
