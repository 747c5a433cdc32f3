#pragma once

#include "daemon/device/back_ends.hpp"

namespace lull::daemon::opencl {

wire::Devices find_devices();
std::unique_ptr<Device> open_device(int index, std::string_view partition);

}  // namespace lull::daemon::opencl
