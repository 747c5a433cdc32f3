#pragma once

#include <vector>

#include "daemon/device/opencl/driver.hpp"
#include "proto/lull.pb.h"

namespace lull::daemon::opencl {

// In the loader's order.
std::vector<cl_platform_id> all_platforms();
std::vector<cl_device_id> devices_of(cl_platform_id platform);

// Of all platforms, GPUs first.
std::vector<cl_device_id> all_devices();
// Of the device at `index` among those.
std::string id_of(std::size_t index);

wire::Device describe(cl_device_id device, int index);

template <class T>
T device_info(cl_device_id device, cl_device_info which) {
  return info<T>(driver().clGetDeviceInfo, device, which);
}

inline bool is_cpu(cl_device_id device) {
  return device_info<cl_device_type>(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU;
}

bool is_nvidia(cl_device_id device);

}  // namespace lull::daemon::opencl
