#include "client/cli/devices.hpp"

#include <fmt/core.h>

#include <lull/lull.hpp>

#include "client/cli/json.hpp"
#include "client/cli/table.hpp"
#include "client/cli/verbs.hpp"
#include "proto/text.hpp"

namespace lull::cli {

void print_devices(const Devices& devices) {
  Table table{{"DEVICE", "KIND", "STATE", "MEMORY", "UNITS", "NAME", "DRIVER"}};
  for (const DeviceInfo& device : devices.found)
    table.push_back({device.id, device.is_gpu ? "gpu" : "cpu", state_of(device),
                     format_bytes(device.memory_bytes), std::to_string(device.compute_units), device.name,
                     device.driver});
  if (devices.found.empty())
    fmt::print("no devices\n");
  else
    print_table(std::move(table));
  for (const std::string& problem : devices.problems) fmt::print("note: {}\n", printable(problem));
}

void devices(Format format) {
  const Client client = connect();
  if (format == Format::json) return print_json(client.devices());
  print_devices(client.devices());
}

}  // namespace lull::cli
