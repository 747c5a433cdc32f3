#pragma once

#include <array>
#include <mutex>

#include "client/opencl/facts.hpp"
#include "client/opencl/per_process.hpp"

namespace lull::icd {

class Platform;

// The facts that commands are checked against.
struct Limits {
  std::array<std::size_t, 3> work_items;
  std::size_t work_group;
  std::size_t largest_index;
  cl_ulong local_bytes;
  std::size_t alignment;  // of a sub-buffer
  cl_ulong largest_buffer;
  bool is_version_1;  // which takes no empty range, and never chooses a kernel's required group by itself
  bool takes_uneven_groups;
  bool understates_kernels;  // what it says of a kernel's groups and local memory may rule out what runs
};

class Device : public Object<Device, _cl_device_id, Kind::device, CL_INVALID_DEVICE> {
 public:
  Device(Platform& platform, Device* parent, remote::DeviceDescription description);

  Platform& platform() const { return platform_; }
  Device* parent() const { return parent_.get(); }
  const remote::DeviceDescription& description() const { return description_; }
  const remote::Answers& answers() const { return answers_; }
  const Limits& limits() const { return limits_; }
  std::string name() const { return text_fact(answers_, CL_DEVICE_NAME); }

  template <class T>
  T fact(cl_device_info name) const {
    return icd::fact<T>(answers_, name);
  }

  // All contexts share one worker, which goes with the last of them. A lost one is replaced.
  std::shared_ptr<const remote::Device> connect();

 private:
  struct Link {
    std::mutex mutex;
    std::weak_ptr<const remote::Device> worker;
  };

  Platform& platform_;
  const Ref<Device> parent_;
  const remote::DeviceDescription description_;
  const remote::Answers answers_;
  const Limits limits_;
  PerProcess<Link> link_;
};

}  // namespace lull::icd
