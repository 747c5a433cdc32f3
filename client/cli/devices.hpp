#pragma once

#include <lull/status.hpp>

namespace lull::cli {

inline const char* state_of(const DeviceInfo& device) { return device.is_failing ? "failing" : "ready"; }

// A table of the devices, and why a back end has none.
void print_devices(const Devices& devices);

}  // namespace lull::cli
