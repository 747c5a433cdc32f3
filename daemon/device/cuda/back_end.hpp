#pragma once

#include "daemon/device/device.hpp"

namespace lull::daemon::cuda {

std::vector<wire::Device> find_devices();
std::unique_ptr<Device> open_device(int index);

}  // namespace lull::daemon::cuda
