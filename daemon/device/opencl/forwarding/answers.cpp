#include "daemon/device/opencl/forwarding/answers.hpp"

#include <algorithm>

#include "daemon/device/opencl/platforms.hpp"

namespace lull::daemon::opencl {

void add_device_answers(Answers& answers, cl_device_id device) {
  // OpenCL's own names, those of Khronos's extensions, and the vendors'.
  for (const auto& [first, last] :
       {std::pair(0x1000, 0x10ff), {0x12a0, 0x12af}, {0x2000, 0x207f}, {0x4000, 0x42ff}})
    add_answers(answers, first, last, driver().clGetDeviceInfo, device);
}

std::string platform_answers(std::span<const cl_device_id> numbered) {
  constexpr cl_uint last_platform_name = 0x092f;
  wire::cl::Platforms platforms;
  for (cl_platform_id platform : all_platforms()) {
    wire::cl::Platform& entry = *platforms.add_platforms();
    add_answers(*entry.mutable_answers(), CL_PLATFORM_PROFILE, last_platform_name, driver().clGetPlatformInfo,
                platform);
    for (cl_device_id device : devices_of(platform)) {
      wire::cl::Device& described = *entry.add_devices();
      described.set_id(id_of(std::ranges::find(numbered, device) - numbered.begin()));
      add_device_answers(*described.mutable_answers(), device);
    }
  }
  return platforms.SerializeAsString();
}

}  // namespace lull::daemon::opencl
