#pragma once

#include "daemon/device/cuda/driver.hpp"
#include "daemon/device/device.hpp"

namespace lull::daemon::cuda {

// Host and device memory share one address space.
class AddressedMemory : public Memory {
 public:
  using Memory::Memory;

  CUdeviceptr address = 0;
};

inline CUdeviceptr address_of(const Range& range) {
  return range.memory ? static_cast<AddressedMemory*>(range.memory)->address + range.offset : 0;
}

// Pins host pages for as long as it lives. Destroying it stalls the context.
class Registration {
 public:
  Registration(void* pages, std::size_t bytes);

  CUdeviceptr address() const { return address_; }

 private:
  struct Unregister {
    void operator()(void* pages) const { current().cuMemHostUnregister(pages); }
  };

  std::unique_ptr<void, Unregister> pages_;
  CUdeviceptr address_ = 0;
};

// `wiping` is the stream that zeroes the memory when it is destroyed.
std::unique_ptr<Memory> allocate_slab(CUdevice device, std::uint64_t bytes, CUstream wiping);

std::unique_ptr<Memory> pin_host_memory(std::span<std::byte> pages);

}  // namespace lull::daemon::cuda
