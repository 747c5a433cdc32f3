#pragma once

#include "client/opencl/device.hpp"

namespace lull::icd {

// Stands in for a real platform, and lives as long as the process.
class Platform : public Object<Platform, _cl_platform_id, Kind::platform, CL_INVALID_PLATFORM> {
 public:
  explicit Platform(const remote::PlatformDescription& description);

  // Null means the first.
  static Platform& named(cl_platform_id handle);

  const remote::Answers& answers() const { return answers_; }
  // Refuses a type that is invalid, or that no device has.
  std::vector<Device*> devices_of(cl_device_type type) const;

 private:
  const remote::Answers answers_;
  std::vector<Ref<Device>> devices_;
};

}  // namespace lull::icd
