#pragma once

#include <lull/status.hpp>

namespace lull::cli {

// A table of the devices, and why a back end has none.
void print_devices(const Devices& devices);

}  // namespace lull::cli
