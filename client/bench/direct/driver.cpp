#include "client/bench/direct/back_ends.hpp"
#include "proto/fail.hpp"

namespace lull::bench::direct {

#if !LULL_HAS_CUDA
std::optional<int> find_cuda_device(const std::string&) { return std::nullopt; }
std::unique_ptr<Driver> open_cuda(int, Waiting) { fail(ErrorCode::no_device, "lull was built without CUDA"); }
#endif

Address locate(const DeviceInfo& device, int twins_before) {
  const bool is_cuda = device.id.starts_with("cuda");
  const auto ordinal =
      is_cuda ? find_cuda_device(device.uuid) : find_opencl_device(device.name, twins_before);
  if (!ordinal) fail(ErrorCode::no_device, "the driver does not offer {} ({})", device.id, device.name);
  return {is_cuda, *ordinal};
}

std::unique_ptr<Driver> open(Address address, Waiting waiting) {
  return address.is_cuda ? open_cuda(address.ordinal, waiting) : open_opencl(address.ordinal);
}

}  // namespace lull::bench::direct
