#include "daemon/device/back_ends.hpp"

#include "daemon/device/cuda/back_end.hpp"
#include "daemon/device/opencl/back_end.hpp"
#include "proto/fail.hpp"
#include "proto/lull.pb.h"

namespace lull::daemon {

wire::Devices find_devices(std::string_view back_end) {
  if (back_end == "opencl") return opencl::find_devices();
  if constexpr (LULL_HAS_CUDA) {
    wire::Devices devices;
    for (const wire::Device& device : cuda::find_devices()) *devices.add_found() = device;
    return devices;
  }
  fail(ErrorCode::no_device, "this lull was built without the CUDA toolkit");
}

std::unique_ptr<Device> open_device(std::string_view id) {
  const int index = std::stoi(std::string(id.substr(id.find(':') + 1)));
  if (id.starts_with("opencl:"))
    return opencl::open_device(index, id.substr(std::min(id.find('/'), id.size())));
  if constexpr (LULL_HAS_CUDA) return cuda::open_device(index);
  fail(ErrorCode::no_device, "there is no device {}", id);
}

}  // namespace lull::daemon
