#include "daemon/device/cuda/memory.hpp"

#include <spdlog/spdlog.h>

#include "proto/text.hpp"

namespace lull::daemon::cuda {
namespace {

// Unmapped on both sides of a slab, so that an overrun faults instead of landing in another client's data.
// It covers any 32-bit index into 4-byte elements.
constexpr std::uint64_t widest_guard = std::uint64_t(8) << 30;

constexpr std::uint64_t pinned_piece = 32 << 20;

// Only copies use it, and they take the host's own addresses.
class PinnedMemory final : public AddressedMemory {
 public:
  explicit PinnedMemory(std::span<std::byte> pages) : AddressedMemory(pages.size(), true) {
    address = CUdeviceptr(pages.data());
    for (std::uint64_t offset = 0; offset < size; offset += pinned_piece)
      pieces_.emplace_back(&pages[offset], std::min(pinned_piece, size - offset));
  }

  bool shed() override {
    if (pieces_.size() < 2) return false;
    pieces_.pop_back();
    return true;
  }

 private:
  std::vector<Registration> pieces_;
};

}  // namespace

Registration::Registration(void* pages, std::size_t bytes) {
  check(current().cuMemHostRegister(pages, bytes, CU_MEMHOSTREGISTER_DEVICEMAP), "pin host memory");
  pages_.reset(pages);
  check(current().cuMemHostGetDevicePointer(&address_, pages, 0), "pin host memory");
}

std::uint64_t bytes_in_one_piece(const Range& range) {
  return range.memory->is_host ? std::min(range.size, pinned_piece - range.offset % pinned_piece)
                               : range.size;
}

// Made with the virtual-memory calls, which unlike cuMemFree stall nobody.
class Slabs::Mapping {
 public:
  Mapping(std::uint64_t bytes, CUstream wiping) : size(bytes), wiping_(wiping) {}
  Mapping(const Mapping&) = delete;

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
  }

  ~Mapping() {
    if (address) current().cuMemUnmap(address, mapped_bytes_);
    if (reserved_) current().cuMemAddressFree(reserved_, mapped_bytes_ + 2 * guard_);
  }

  void zero() {
    check(current().cuMemsetD8Async(address, 0, mapped_bytes_, wiping_), "zero memory");
    const auto zeroed = record_event(wiping_, CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING);
    check(current().cuEventSynchronize(zeroed.get()), "zero memory");
  }

  const std::uint64_t size;
  CUdeviceptr address = 0;

 private:
  CUstream wiping_;
  CUdeviceptr reserved_ = 0;
  std::uint64_t guard_ = 0;
  std::uint64_t mapped_bytes_ = 0;
};

class Slabs::Slab final : public AddressedMemory {
 public:
  Slab(Slabs& slabs, std::unique_ptr<Mapping> mapping)
      : AddressedMemory(mapping->size, false), slabs_(slabs), mapping_(std::move(mapping)) {
    address = mapping_->address;
  }

  ~Slab() override {
    constexpr std::uint64_t largest_spare = 2 << 20;
    try {
      mapping_->zero();
      const std::scoped_lock lock(slabs_.mutex_);
      if (size <= largest_spare) std::swap(mapping_, slabs_.spare_);
    } catch (const Error& error) {
      spdlog::debug("{}", error.what());
    }
  }

 private:
  Slabs& slabs_;
  std::unique_ptr<Mapping> mapping_;
};

Slabs::Slabs(CUdevice device) : device_(device) {}
Slabs::~Slabs() = default;

std::unique_ptr<Memory> Slabs::allocate(std::uint64_t bytes) {
  if (const std::scoped_lock lock(mutex_); spare_ && spare_->size == bytes)
    return std::make_unique<Slab>(*this, std::move(spare_));
  auto mapping = std::make_unique<Mapping>(bytes, wiping_.get());
  mapping->map(device_);
  return std::make_unique<Slab>(*this, std::move(mapping));
}

std::unique_ptr<Memory> pin_host_memory(std::span<std::byte> pages) {
  return std::make_unique<PinnedMemory>(pages);
}

}  // namespace lull::daemon::cuda
