#include "daemon/device/cuda/mapping.hpp"

#include <fcntl.h>
#include <spdlog/spdlog.h>

#include <random>

#include "proto/text.hpp"

namespace lull::daemon::cuda {
namespace {

// Unmapped on both sides of a slab, so that an overrun faults instead of landing in another client's data.
// It covers any 32-bit index into 4-byte elements.
constexpr std::uint64_t widest_guard = std::uint64_t(8) << 30;

constexpr auto descriptor_type = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;

// Kernels may store pointers, so the next worker should find this address free. Linux and the driver place
// nothing this low by themselves, and slabs that choose at random seldom meet.
CUdeviceptr remote_address() {
  constexpr std::uint64_t lowest = std::uint64_t(20) << 40;
  constexpr std::uint64_t places = (std::uint64_t(60) << 40) / widest_guard;
  thread_local std::minstd_rand random(std::random_device{}());
  return lowest + random() % places * widest_guard;
}

}  // namespace

Mapping::Mapping(CUdevice device, std::uint64_t bytes)
    : size(bytes),
      kind_{.type = CU_MEM_ALLOCATION_TYPE_PINNED,
            .requestedHandleTypes =
                attribute(device, CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED)
                    ? descriptor_type
                    : CU_MEM_HANDLE_TYPE_NONE,
            .location = {.type = CU_MEM_LOCATION_TYPE_DEVICE, .id = device}} {
  check(current().cuMemGetAllocationGranularity(&granule_, &kind_, CU_MEM_ALLOC_GRANULARITY_MINIMUM),
        "query the device");
  mapped_bytes_ = (size + granule_ - 1) / granule_ * granule_;
}

Mapping::~Mapping() {
  if (address_) current().cuMemUnmap(address_, mapped_bytes_);
  if (pages_) current().cuMemRelease(*pages_);
  if (reserved_) current().cuMemAddressFree(reserved_, mapped_bytes_ + 2 * guard_);
}

void Mapping::create() {
  CUmemGenericAllocationHandle pages = 0;
  const CUresult created = current().cuMemCreate(&pages, mapped_bytes_, &kind_, 0);
  if (created == CUDA_ERROR_OUT_OF_MEMORY) {
    std::size_t free = 0;
    std::size_t total = 0;
    current().cuMemGetInfo(&free, &total);
    fail(ErrorCode::out_of_memory, "out of device memory: {} wanted, {} free of {}", format_bytes(size),
         format_bytes(free), format_bytes(total));
  }
  check(created, "allocate device memory");
  pages_ = pages;
  reserve(remote_address());
  map();
}

void Mapping::inherit(const Deed& deed) {
  CUmemGenericAllocationHandle pages = 0;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver takes the number in the place of a pointer
  void* const descriptor = reinterpret_cast<void*>(std::intptr_t(deed.descriptor.get()));
  check(current().cuMemImportFromShareableHandle(&pages, descriptor, descriptor_type),
        "take over device memory");
  pages_ = pages;
  is_inherited_ = true;
  if (!reserve(deed.address)) spdlog::warn("{} of device memory have a new address", format_bytes(size));
  map();
}

bool Mapping::reserve(CUdeviceptr wanted) {
  const Driver& cu = current();
  const auto attempt = [&](std::uint64_t guard, CUdeviceptr start) {
    guard_ = guard;
    const CUresult status = cu.cuMemAddressReserve(&reserved_, mapped_bytes_ + 2 * guard, 0, start, 0);
    if (status != CUDA_SUCCESS) reserved_ = 0;
    return status;
  };
  // The driver takes an address only as a hint. A new slab can lie anywhere, but an inherited one had rather
  // have narrow guards than move.
  for (std::uint64_t guard = widest_guard; guard >= granule_ && wanted > guard; guard /= 8) {
    if (attempt(guard, wanted - guard) != CUDA_SUCCESS) continue;
    if (reserved_ + guard == wanted || !is_inherited_) return reserved_ + guard == wanted;
    cu.cuMemAddressFree(std::exchange(reserved_, 0), mapped_bytes_ + 2 * guard);
  }
  // Address space is finite too: thousands of slabs get narrower guards.
  for (std::uint64_t guard = widest_guard;; guard /= 2) {
    const CUresult status = attempt(guard, 0);
    if (status == CUDA_SUCCESS) return false;
    if (guard <= granule_) fail_with(status, "reserve device addresses");
  }
}

void Mapping::map() {
  check(current().cuMemMap(reserved_ + guard_, mapped_bytes_, 0, *pages_, 0), "map device memory");
  address_ = reserved_ + guard_;
  const CUmemAccessDesc access{.location = kind_.location, .flags = CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  check(current().cuMemSetAccess(address_, mapped_bytes_, &access, 1), "map device memory");
}

Deed Mapping::deed() const {
  if (kind_.requestedHandleTypes != descriptor_type) return {};
  int number = -1;
  check(current().cuMemExportToShareableHandle(&number, *pages_, descriptor_type, 0), "export device memory");
  ::fcntl(number, F_SETFD, FD_CLOEXEC);
  return {Descriptor(number), address_};
}

void Mapping::zero(CUstream stream) const {
  check(current().cuMemsetD8Async(address_, 0, mapped_bytes_, stream), "zero memory");
  const auto zeroed = record_event(stream, CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING);
  check(current().cuEventSynchronize(zeroed.get()), "zero memory");
}

}  // namespace lull::daemon::cuda
