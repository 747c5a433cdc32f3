// Both functions load a driver, so only throwaway processes call them. They throw `no_device` with the
// reason.
#pragma once

#include <array>
#include <memory>
#include <string_view>
#include <vector>

#include "daemon/device/device.hpp"

namespace lull::wire {
class Devices;
}

namespace lull::daemon {

inline constexpr std::array<std::string_view, 2> back_end_names{"cuda", "opencl"};

// Often installed without its .icd file.
inline constexpr const char* nvidias_opencl_driver = "libnvidia-opencl.so.1";
// If it is set, the OpenCL drivers are the libraries on its lines, and not those that the loader knows.
inline constexpr const char* opencl_drivers_variable = "LULL_WORKER_OPENCL_DRIVERS";

wire::Devices find_devices(std::string_view back_end);

// `id` is one that `find_devices` gave, in the same environment. The way to a sub-device may follow it.
std::unique_ptr<Device> open_device(std::string_view id);

}  // namespace lull::daemon
