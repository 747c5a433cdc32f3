#pragma once

#include <mutex>

#include "daemon/device/cuda/mapping.hpp"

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

// Host memory is pinned in pieces, since unpinning holds up all launches for 20 us a MiB. No copy can span
// two. Returns how much of `range` lies in the piece where it starts.
std::uint64_t bytes_in_one_piece(const Range& range);

// Makes device memory. Any thread may call it.
class Slabs {
 public:
  explicit Slabs(CUdevice device) : device_(device) {}

  // They must not outlive this.
  std::unique_ptr<Memory> allocate(std::uint64_t bytes);
  std::unique_ptr<Memory> inherit(const Deed& deed, std::uint64_t bytes);

 private:
  class Slab;

  const CUdevice device_;
  Owned<CUstream> wiping_ = new_stream();
  // A small one that has been wiped. It spares the next client a mapping before its first result.
  std::mutex mutex_;
  std::unique_ptr<Mapping> spare_;
};

std::unique_ptr<Memory> pin_host_memory(std::span<std::byte> pages);

}  // namespace lull::daemon::cuda
