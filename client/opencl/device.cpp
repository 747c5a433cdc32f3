#include "client/opencl/device.hpp"

#include "client/opencl/entry.hpp"
#include "client/opencl/masking.hpp"
#include "client/opencl/platform.hpp"
#include "client/opencl/remote/job.hpp"

namespace lull::icd {
namespace {

Limits limits_of(const remote::Answers& answers) {
  const bool is_nvidia = fact<cl_uint>(answers, CL_DEVICE_VENDOR_ID) == 0x10de;
  return {
      .work_items = fact<std::array<std::size_t, 3>>(answers, CL_DEVICE_MAX_WORK_ITEM_SIZES),
      .work_group = fact<std::size_t>(answers, CL_DEVICE_MAX_WORK_GROUP_SIZE),
      .largest_index = fact<cl_uint>(answers, CL_DEVICE_ADDRESS_BITS) == 32 ? UINT32_MAX : SIZE_MAX,
      .local_bytes = fact<cl_ulong>(answers, CL_DEVICE_LOCAL_MEM_SIZE),
      .alignment = std::max(fact<cl_uint>(answers, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8, 1U),
      // NVIDIA states a quarter of the card, and allows all of it.
      .largest_buffer =
          fact<cl_ulong>(answers, is_nvidia ? CL_DEVICE_GLOBAL_MEM_SIZE : CL_DEVICE_MAX_MEM_ALLOC_SIZE),
      .is_version_1 = text_fact(answers, CL_DEVICE_VERSION).starts_with("OpenCL 1."),
      .takes_uneven_groups = fact<cl_bool>(answers, CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT) != CL_FALSE,
      .understates_kernels = is_nvidia,
  };
}

void get_device_info(cl_device_id handle, cl_device_info name, size_t room, void* to, size_t* size) {
  const Device& device = checked<Device>(handle);
  const Answer answer(room, to, size);
  switch (name) {
    case CL_DEVICE_PLATFORM:
      return answer.value<cl_platform_id>(&device.platform());
    case CL_DEVICE_PARENT_DEVICE:
      return answer.value<cl_device_id>(device.parent());
    case CL_DEVICE_REFERENCE_COUNT:
      return answer.value<cl_uint>(device.parent() ? device.references() : 1);
    default:
      return pass_on(device.answers(), name, answer);
  }
}

// With the final zero.
std::span<const cl_device_partition_property> whole_list(const cl_device_partition_property* properties) {
  if (!properties) refuse(CL_INVALID_VALUE, "the properties are null");
  std::size_t end = 2;
  if (properties[0] == CL_DEVICE_PARTITION_BY_COUNTS)
    while (properties[end - 1] != CL_DEVICE_PARTITION_BY_COUNTS_LIST_END) ++end;
  else if (properties[0] != CL_DEVICE_PARTITION_EQUALLY &&
           properties[0] != CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN)
    refuse(CL_INVALID_VALUE, "{:#x} is no way to partition a device", properties[0]);
  if (properties[end] != 0) refuse(CL_INVALID_VALUE, "the properties name more than one way to partition");
  return {properties, end + 1};
}

void create_sub_devices(cl_device_id handle, const cl_device_partition_property* properties, cl_uint room,
                        cl_device_id* devices, cl_uint* count) {
  Device& parent = checked<Device>(handle);
  const auto list = whole_list(properties);
  if (!parent.fact<cl_device_partition_property>(CL_DEVICE_PARTITION_PROPERTIES))
    refuse(CL_INVALID_VALUE, "{} cannot be partitioned", parent.name());
  const std::vector<remote::DeviceDescription> parts = parent.connect()->partition(list);
  if (devices && room < parts.size())
    refuse(CL_INVALID_VALUE, "there is room for {} of {} sub-devices", room, parts.size());
  for (std::size_t index = 0; devices && index < parts.size(); ++index)
    devices[index] = make<Device>(parent.platform(), &parent, parts[index])->retain();
  if (count) *count = parts.size();
}

void retain_device(cl_device_id handle) {
  if (Device& device = checked<Device>(handle); device.parent()) device.retain();
}

void release_device(cl_device_id handle) {
  if (Device& device = checked<Device>(handle); device.parent()) device.release();
}

// Profiling times are on the host's clock already.
void get_both_timers(cl_device_id handle, cl_ulong* on_device, cl_ulong* on_host) {
  const Device& device = checked<Device>(handle);
  if (!fact<cl_ulong>(device.platform().answers(), CL_PLATFORM_HOST_TIMER_RESOLUTION))
    refuse(CL_INVALID_OPERATION, "this platform has no host timer");
  if (!on_device || !on_host) refuse(CL_INVALID_VALUE, "there is no room for an answer");
  *on_device = *on_host = remote::now();
}

void get_host_timer(cl_device_id device, cl_ulong* on_host) { get_both_timers(device, on_host, on_host); }

}  // namespace

Device::Device(Platform& platform, Device* parent, remote::DeviceDescription description)
    : platform_(platform),
      parent_(parent),
      description_(std::move(description)),
      answers_(mask_device(description_.answers)),
      limits_(limits_of(description_.answers)) {}

std::shared_ptr<const remote::Device> Device::connect() {
  Link& link = link_.get();
  const std::scoped_lock lock(link.mutex);
  std::shared_ptr<const remote::Device> worker = link.worker.lock();
  if (!worker || worker->is_lost()) link.worker = worker = std::make_shared<remote::Device>(description_);
  return worker;
}

void add_device_calls(cl_icd_dispatch& table) {
  LULL_ENTRY(clGetDeviceInfo, get_device_info);
  LULL_ENTRY(clCreateSubDevices, create_sub_devices);
  LULL_ENTRY(clRetainDevice, retain_device);
  LULL_ENTRY(clReleaseDevice, release_device);
  LULL_ENTRY(clGetDeviceAndHostTimer, get_both_timers);
  LULL_ENTRY(clGetHostTimer, get_host_timer);
}

}  // namespace lull::icd
