#include "daemon/device/cuda/memory.hpp"

#include <spdlog/spdlog.h>

namespace lull::daemon::cuda {
namespace {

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

class Slabs::Slab final : public AddressedMemory {
 public:
  Slab(Slabs& slabs, std::unique_ptr<Mapping> mapping)
      : AddressedMemory(mapping->size, false), slabs_(slabs), mapping_(std::move(mapping)) {
    address = mapping_->address();
  }

  ~Slab() override {
    constexpr std::uint64_t largest_spare = 2 << 20;
    try {
      mapping_->zero(slabs_.wiping_.get());
      const std::scoped_lock lock(slabs_.mutex_);
      if (size <= largest_spare && !mapping_->is_inherited()) std::swap(mapping_, slabs_.spare_);
    } catch (const Error& error) {
      spdlog::debug("{}", error.what());
    }
  }

  Deed deed() const override { return mapping_->deed(); }

 private:
  Slabs& slabs_;
  std::unique_ptr<Mapping> mapping_;
};

std::unique_ptr<Memory> Slabs::allocate(std::uint64_t bytes) {
  if (const std::scoped_lock lock(mutex_); spare_ && spare_->size == bytes)
    return std::make_unique<Slab>(*this, std::move(spare_));
  auto mapping = std::make_unique<Mapping>(device_, bytes);
  mapping->create();
  mapping->zero(wiping_.get());
  return std::make_unique<Slab>(*this, std::move(mapping));
}

std::unique_ptr<Memory> Slabs::inherit(const Deed& deed, std::uint64_t bytes) {
  auto mapping = std::make_unique<Mapping>(device_, bytes);
  mapping->inherit(deed);
  return std::make_unique<Slab>(*this, std::move(mapping));
}

std::unique_ptr<Memory> pin_host_memory(std::span<std::byte> pages) {
  return std::make_unique<PinnedMemory>(pages);
}

}  // namespace lull::daemon::cuda
