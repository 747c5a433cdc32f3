#include "daemon/device/opencl/platforms.hpp"

#include <CL/cl_ext.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "daemon/device/back_ends.hpp"
#include "daemon/device/uuid.hpp"
#include "proto/text.hpp"

namespace lull::daemon::opencl {
namespace {

constexpr cl_uint nvidia_vendor = 0x10de;

// Having none is no error.
template <class Handle, class List, class... Arguments>
std::vector<Handle> list_any(List function, Arguments... arguments) try {
  return list<Handle>("list OpenCL devices", function, arguments...);
} catch (const Error&) {
  return {};
}

// A driver's objects carry their own dispatch tables, so the loader's functions work on them even if it
// does not know the driver.
std::vector<cl_platform_id> platforms_in(const std::string& library) {
  try {
    const SharedLibrary icd(library);
    void* function = icd.find<void*(const char*)>("clGetExtensionFunctionAddress")("clIcdGetPlatformIDsKHR");
    if (function) return list_any<cl_platform_id>(reinterpret_cast<decltype(&::clGetPlatformIDs)>(function));
  } catch (const Error&) {
    // It is not installed.
  }
  return {};
}

// As the loader orders them, those with GPUs first. Two names may lead to one library.
std::vector<cl_platform_id> platforms_in_each(const char* libraries) {
  std::vector<cl_platform_id> platforms;
  std::istringstream lines(libraries);
  for (std::string library; std::getline(lines, library);)
    for (cl_platform_id platform : platforms_in(library))
      if (!std::ranges::count(platforms, platform)) platforms.push_back(platform);
  std::stable_partition(platforms.begin(), platforms.end(), [](cl_platform_id platform) {
    return !std::ranges::all_of(devices_of(platform), is_cpu);
  });
  return platforms;
}

}  // namespace

std::vector<cl_platform_id> all_platforms() {
  if (const char* libraries = std::getenv(opencl_drivers_variable)) return platforms_in_each(libraries);
  std::vector<cl_platform_id> platforms = list_any<cl_platform_id>(driver().clGetPlatformIDs);
  const auto is_nvidias = [](cl_platform_id platform) {
    return std::ranges::any_of(devices_of(platform), is_nvidia);
  };
  // Whoever sets OCL_ICD_VENDORS has chosen the drivers.
  if (std::getenv("OCL_ICD_VENDORS") || std::ranges::any_of(platforms, is_nvidias)) return platforms;
  // The loader, too, puts platforms with GPUs first.
  for (cl_platform_id platform : platforms_in(nvidias_opencl_driver))
    if (is_nvidias(platform)) platforms.insert(platforms.begin(), platform);
  return platforms;
}

std::vector<cl_device_id> devices_of(cl_platform_id platform) {
  return list_any<cl_device_id>(driver().clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL);
}

std::string id_of(std::size_t index) { return fmt::format("opencl:{}", index); }

std::vector<cl_device_id> all_devices() {
  std::vector<cl_device_id> devices;
  for (cl_platform_id platform : all_platforms())
    for (cl_device_id device : devices_of(platform)) devices.push_back(device);
  std::stable_partition(devices.begin(), devices.end(), [](cl_device_id device) { return !is_cpu(device); });
  return devices;
}

wire::Device describe(cl_device_id device, int index) {
  auto* const platform = device_info<cl_platform_id>(device, CL_DEVICE_PLATFORM);
  wire::Device description;
  description.set_id(id_of(index));
  description.set_name(printable(device_info<std::string>(device, CL_DEVICE_NAME)));
  description.set_driver(printable(info<std::string>(driver().clGetPlatformInfo, platform, CL_PLATFORM_NAME) +
                                   " " + device_info<std::string>(device, CL_DRIVER_VERSION)));
  if (Uuid uuid{};
      driver().clGetDeviceInfo(device, CL_DEVICE_UUID_KHR, uuid.size(), uuid.data(), nullptr) == CL_SUCCESS)
    description.set_uuid(to_text(uuid));
  description.set_is_gpu(!is_cpu(device));
  description.set_memory_bytes(device_info<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE));
  description.set_compute_units(device_info<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS));
  // A driver for OpenCL 1.1 refuses the query.
  std::array<cl_device_partition_property, 16> ways{};
  driver().clGetDeviceInfo(device, CL_DEVICE_PARTITION_PROPERTIES, sizeof ways, ways.data(), nullptr);
  if (std::ranges::count(ways, CL_DEVICE_PARTITION_BY_COUNTS)) {
    description.set_parts(description.compute_units());
    description.set_units_in_part(1);
  }
  return description;
}

bool is_nvidia(cl_device_id device) {
  return device_info<cl_uint>(device, CL_DEVICE_VENDOR_ID) == nvidia_vendor;
}

}  // namespace lull::daemon::opencl
