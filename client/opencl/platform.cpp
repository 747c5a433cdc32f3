#include "client/opencl/platform.hpp"

#include <pthread.h>

#include <cstdio>

#include "client/opencl/entry.hpp"
#include "client/opencl/masking.hpp"

namespace lull::icd {
namespace {

std::vector<Platform*> discover() {
  ::pthread_atfork(nullptr, nullptr, [] { ++forks; });
  std::vector<Platform*> platforms;
  try {
    for (const remote::PlatformDescription& description : remote::find_platforms())
      platforms.push_back(new Platform(description));
  } catch (const std::exception& error) {
    // The program could only say that it found no platform.
    std::fprintf(stderr, "lull: no OpenCL platforms: %s\n", error.what());
  }
  return platforms;
}

// Never destroyed, since programs call OpenCL from their own static destructors.
const std::vector<Platform*>& all_platforms() {
  static const auto& platforms = *new std::vector(discover());
  return platforms;
}

void get_platform_ids(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  if (platforms ? room == 0 : !count) refuse(CL_INVALID_VALUE, "there is no room for an answer");
  give_entries(all_platforms(), room, platforms, count);
  if (all_platforms().empty()) refuse(CL_PLATFORM_NOT_FOUND_KHR, "the daemon found no OpenCL platform");
}

void get_platform_info(cl_platform_id platform, cl_platform_info name, size_t room, void* to, size_t* size) {
  pass_on(Platform::named(platform).answers(), name, {room, to, size});
}

void get_device_ids(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id* devices,
                    cl_uint* count) {
  const Platform& owner = Platform::named(platform);
  if (devices ? room == 0 : !count) refuse(CL_INVALID_VALUE, "there is no room for an answer");
  if (count) *count = 0;
  give_entries(owner.devices_of(type), room, devices, count);
}

void unload_compiler(cl_platform_id platform) { checked<Platform>(platform); }

}  // namespace

Platform::Platform(const remote::PlatformDescription& description)
    : answers_(mask_platform(description.answers)) {
  for (const remote::DeviceDescription& device : description.devices)
    devices_.push_back(make<Device>(*this, nullptr, device));
}

Platform& Platform::named(cl_platform_id handle) {
  return checked<Platform>(handle || all_platforms().empty() ? handle : all_platforms().front());
}

std::vector<Device*> Platform::devices_of(cl_device_type type) const {
  constexpr cl_device_type known = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU |
                                   CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
  if (!(type & known)) refuse(CL_INVALID_DEVICE_TYPE, "{:#x} is no device type", type);
  std::vector<Device*> found;
  for (const Ref<Device>& device : devices_) {
    const bool is_default = (type & CL_DEVICE_TYPE_DEFAULT) && device == devices_.front();
    if (is_default || (device->fact<cl_device_type>(CL_DEVICE_TYPE) & type & ~CL_DEVICE_TYPE_DEFAULT))
      found.push_back(device.get());
  }
  if (found.empty()) refuse(CL_DEVICE_NOT_FOUND, "this platform has no device of type {:#x}", type);
  return found;
}

void add_platform_calls(cl_icd_dispatch& table) {
  LULL_ENTRY(clGetPlatformIDs, get_platform_ids);
  LULL_ENTRY(clGetPlatformInfo, get_platform_info);
  LULL_ENTRY(clGetDeviceIDs, get_device_ids);
  LULL_ENTRY(clUnloadPlatformCompiler, unload_compiler);
  table.clUnloadCompiler = []() -> cl_int { return CL_SUCCESS; };
}

}  // namespace lull::icd
