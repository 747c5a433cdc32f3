#pragma once

#include "daemon/device/cuda/driver.hpp"
#include "daemon/device/device.hpp"

namespace lull::daemon::cuda {

// Device memory between unmapped gaps. It is made with the virtual-memory calls, which unlike cuMemFree stall
// nobody.
class Mapping {
 public:
  Mapping(CUdevice device, std::uint64_t bytes);
  Mapping(const Mapping&) = delete;
  ~Mapping();

  // Call one of these, once.
  void create();
  void inherit(const Deed& deed);

  CUdeviceptr address() const { return address_; }
  bool is_inherited() const { return is_inherited_; }
  Deed deed() const;

  // Waits for it.
  void zero(CUstream stream) const;

  const std::uint64_t size;

 private:
  // Returns whether the memory will lie at `wanted`.
  bool reserve(CUdeviceptr wanted);
  void map();

  CUmemAllocationProp kind_;
  std::size_t granule_ = 0;
  std::uint64_t mapped_bytes_ = 0;
  std::optional<CUmemGenericAllocationHandle> pages_;
  CUdeviceptr reserved_ = 0;
  std::uint64_t guard_ = 0;
  CUdeviceptr address_ = 0;
  bool is_inherited_ = false;
};

}  // namespace lull::daemon::cuda
