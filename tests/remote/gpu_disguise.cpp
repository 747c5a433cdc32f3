// A layer for the OpenCL loader that passes every device off as one of NVIDIA's cards. A worker then treats
// PoCL as it does those: it pins, stages and polls.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "proto/environment.hpp"

namespace {

const cl_icd_dispatch* real = nullptr;
cl_icd_dispatch own{};
// A program that has the layer too must get these answers from lull's driver.
const bool is_in_worker = std::getenv(lull::worker_variable);

cl_int device_info(cl_device_id device, cl_device_info name, size_t size, void* value,
                   size_t* size_returned) {
  if (name == CL_DEVICE_LUID_KHR && is_in_worker) {
    if (value) std::memset(value, '?', CL_LUID_SIZE_KHR);
    if (size_returned) *size_returned = CL_LUID_SIZE_KHR;
    return CL_SUCCESS;
  }
  if (name == CL_DEVICE_UUID_KHR && is_in_worker && std::getenv("DISGUISE_WITH_UUID")) {
    if (value) std::memset(value, 0xab, CL_UUID_SIZE_KHR);
    if (size_returned) *size_returned = CL_UUID_SIZE_KHR;
    return CL_SUCCESS;
  }
  const cl_int status = real->clGetDeviceInfo(device, name, size, value, size_returned);
  if (status != CL_SUCCESS || !value) return status;
  if (name == CL_DEVICE_TYPE) *static_cast<cl_device_type*>(value) = CL_DEVICE_TYPE_GPU;
  if (name == CL_DEVICE_VENDOR_ID) *static_cast<cl_uint*>(value) = 0x10de;
  return status;
}

cl_int group_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name, size_t size,
                  void* value, size_t* size_returned) {
  const cl_int status = real->clGetKernelWorkGroupInfo(kernel, device, name, size, value, size_returned);
  if (status == CL_SUCCESS && value && name == CL_KERNEL_WORK_GROUP_SIZE) *static_cast<size_t*>(value) = 256;
  return status;
}

// A card refuses a large group when its registers do not suffice, which no query foretells.
cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
              const size_t* global, const size_t* local, cl_uint count, const cl_event* awaited,
              cl_event* event) {
  if (local && local[0] > 1024) return CL_OUT_OF_RESOURCES;
  return real->clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, count, awaited,
                                      event);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" [[gnu::visibility("default")]] cl_int clGetLayerInfo(cl_layer_info name, size_t, void* value,
                                                                size_t* size_returned) {
  if (name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  if (value) *static_cast<cl_layer_api_version*>(value) = CL_LAYER_API_VERSION_100;
  if (size_returned) *size_returned = sizeof(cl_layer_api_version);
  return CL_SUCCESS;
}

extern "C" [[gnu::visibility("default")]] cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* target,
                                                             cl_uint* entries_returned,
                                                             const cl_icd_dispatch** table) {
  *entries_returned = std::min<cl_uint>(entries, sizeof own / sizeof(void*));
  real = target;
  std::memcpy(&own, target, *entries_returned * sizeof(void*));
  own.clGetDeviceInfo = device_info;
  own.clGetKernelWorkGroupInfo = group_info;
  if (is_in_worker) own.clEnqueueNDRangeKernel = launch;
  *table = &own;
  return CL_SUCCESS;
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
