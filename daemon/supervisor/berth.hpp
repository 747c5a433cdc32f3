#pragma once

#include "daemon/schedule/device_choice.hpp"
#include "proto/environment.hpp"

namespace lull::daemon {

// Where a worker is, or a client needs one. A device's id means something only under its driver variables.
struct Berth {
  wire::Device device;
  Environment driver_variables;
  std::string partition;  // leads to a sub-device
  Environment detour;     // see `Search`

  std::string label() const { return device.id() + " (" + device.name() + ")"; }

  bool operator==(const Berth& other) const {
    return device.id() == other.device.id() && is_alike(device, other.device) &&
           driver_variables == other.driver_variables && partition == other.partition;
  }

  bool shares_card_with(const Berth& other) const {
    if (driver_variables == other.driver_variables) return is_same_card(device, other.device);
    if (!device.uuid().empty()) return device.uuid() == other.device.uuid();
    return device.id() == other.device.id() && device.name() == other.device.name();
  }
};

}  // namespace lull::daemon
