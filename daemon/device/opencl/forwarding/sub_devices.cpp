#include "daemon/device/opencl/forwarding/sub_devices.hpp"

#include <charconv>

namespace lull::daemon::opencl {

std::vector<Owned<cl_device_id>> partition(cl_device_id device,
                                           std::vector<cl_device_partition_property> properties) {
  // One ends a list of counts, and one the whole.
  properties.insert(properties.end(), 3, 0);
  const auto parts =
      list<cl_device_id>("partition the device", driver().clCreateSubDevices, device, properties.data());
  return {parts.begin(), parts.end()};
}

cl_device_id sub_device(cl_device_id device, std::string_view path) {
  const auto next_number = [&] {
    cl_device_partition_property number = 0;
    const auto [end, error] = std::from_chars(path.begin() + 1, path.end(), number);
    if (error != std::errc()) fail(ErrorCode::invalid_argument, "the way to a sub-device is malformed");
    path = {end, path.end()};
    return number;
  };
  if (constexpr std::string_view share = "/units"; path.starts_with(share)) {
    path.remove_prefix(share.size());
    const cl_device_partition_property first = next_number();
    std::vector<cl_device_partition_property> counts{CL_DEVICE_PARTITION_BY_COUNTS};
    // The driver deals units out in order, so one sub-device stands in for those before ours.
    if (first) counts.push_back(first);
    counts.push_back(next_number());
    return partition(device, std::move(counts)).back().release();
  }
  while (!path.empty()) {
    const std::size_t index = next_number();
    std::vector<cl_device_partition_property> properties;
    while (!path.empty() && path[0] != '/') properties.push_back(next_number());
    auto parts = partition(device, std::move(properties));
    if (index >= parts.size()) fail(ErrorCode::no_device, "there is no such sub-device");
    device = parts[index].release();
  }
  return device;
}

}  // namespace lull::daemon::opencl
