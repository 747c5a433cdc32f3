#include "daemon/device/cuda/memory.hpp"

#include <spdlog/spdlog.h>

#include "proto/text.hpp"

namespace lull::daemon::cuda {
namespace {

// Unmapped on both sides of a slab, so that an overrun faults instead of landing in another client's data.
// It covers any 32-bit index into 4-byte elements.
constexpr std::uint64_t widest_guard = std::uint64_t(8) << 30;

// Made with the virtual-memory calls, which unlike cuMemFree stall nobody.
class Slab final : public AddressedMemory {
 public:
  Slab(std::uint64_t bytes, CUstream wiping) : AddressedMemory(bytes, false), wiping_(wiping) {}

  void map(CUdevice device) {
    const Driver& cu = current();
    const CUmemAllocationProp kind{.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                   .location = {.type = CU_MEM_LOCATION_TYPE_DEVICE, .id = device}};
    std::size_t granule = 0;
    check(cu.cuMemGetAllocationGranularity(&granule, &kind, CU_MEM_ALLOC_GRANULARITY_MINIMUM),
          "query the device");
    mapped_bytes_ = (size + granule - 1) / granule * granule;

    // Address space is finite too: thousands of slabs get narrower guards.
    for (guard_ = widest_guard;; guard_ /= 2) {
      const CUresult status = cu.cuMemAddressReserve(&reserved_, mapped_bytes_ + 2 * guard_, 0, 0, 0);
      if (status == CUDA_SUCCESS) break;
      if (guard_ <= granule) fail_with(status, "reserve device addresses");
    }

    CUmemGenericAllocationHandle pages = 0;
    const CUresult created = cu.cuMemCreate(&pages, mapped_bytes_, &kind, 0);
    if (created == CUDA_ERROR_OUT_OF_MEMORY) {
      std::size_t free = 0;
      std::size_t total = 0;
      cu.cuMemGetInfo(&free, &total);
      fail(ErrorCode::out_of_memory, "out of device memory: {} wanted, {} free of {}", format_bytes(size),
           format_bytes(free), format_bytes(total));
    }
    check(created, "allocate device memory");
    const CUresult mapped = cu.cuMemMap(reserved_ + guard_, mapped_bytes_, 0, pages, 0);
    cu.cuMemRelease(pages);
    check(mapped, "map device memory");
    address = reserved_ + guard_;

    const CUmemAccessDesc access{.location = kind.location, .flags = CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    check(cu.cuMemSetAccess(address, mapped_bytes_, &access, 1), "map device memory");
    zero();
    is_usable_ = true;
  }

  ~Slab() override {
    if (is_usable_) wipe();
    if (address) current().cuMemUnmap(address, mapped_bytes_);
    if (reserved_) current().cuMemAddressFree(reserved_, mapped_bytes_ + 2 * guard_);
  }

 private:
  void zero() {
    check(current().cuMemsetD8Async(address, 0, mapped_bytes_, wiping_), "zero memory");
    const auto zeroed = record_event(wiping_, CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING);
    check(current().cuEventSynchronize(zeroed.get()), "zero memory");
  }

  void wipe() noexcept try { zero(); } catch (const Error& error) {
    spdlog::debug("{}", error.what());
  }

  CUstream wiping_;
  CUdeviceptr reserved_ = 0;
  std::uint64_t guard_ = 0;
  std::uint64_t mapped_bytes_ = 0;
  bool is_usable_ = false;
};

class PinnedMemory final : public AddressedMemory {
 public:
  explicit PinnedMemory(std::span<std::byte> pages)
      : AddressedMemory(pages.size(), true), registration_(pages.data(), size) {
    address = registration_.address();
  }

 private:
  Registration registration_;
};

}  // namespace

Registration::Registration(void* pages, std::size_t bytes) {
  check(current().cuMemHostRegister(pages, bytes, CU_MEMHOSTREGISTER_DEVICEMAP), "pin host memory");
  pages_.reset(pages);
  check(current().cuMemHostGetDevicePointer(&address_, pages, 0), "pin host memory");
}

std::unique_ptr<Memory> allocate_slab(CUdevice device, std::uint64_t bytes, CUstream wiping) {
  auto slab = std::make_unique<Slab>(bytes, wiping);
  slab->map(device);
  return slab;
}

std::unique_ptr<Memory> pin_host_memory(std::span<std::byte> pages) {
  return std::make_unique<PinnedMemory>(pages);
}

}  // namespace lull::daemon::cuda
