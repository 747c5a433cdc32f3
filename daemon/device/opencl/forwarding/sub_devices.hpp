#pragma once

#include "daemon/device/opencl/driver.hpp"

namespace lull::daemon::opencl {

// `properties` need not end in zero.
std::vector<Owned<cl_device_id>> partition(cl_device_id device,
                                           std::vector<cl_device_partition_property> properties);

// Follows a path whose steps are "/INDEX:PROPERTY,PROPERTY...", or "/units:FIRST+COUNT".
// The devices on the way are never released.
cl_device_id sub_device(cl_device_id device, std::string_view path);

}  // namespace lull::daemon::opencl
