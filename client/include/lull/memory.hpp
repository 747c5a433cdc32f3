// Memory that jobs read and write: buffers on the device, and host arrays that reach it by DMA.
#pragma once

#include <cstddef>
#include <lull/signature.hpp>
#include <lull/solo.hpp>
#include <span>
#include <vector>

namespace lull {

namespace detail {
class Allocation;
struct Access;
}  // namespace detail

// A buffer, a host array or a slice of one, with its element type known only at run time.
// Copies and slices share the memory, which is freed when the last of them is gone and its jobs have ended.
class LULL_API Memory {
 public:
  Memory() = default;

  Type element() const { return element_; }
  std::size_t size() const { return size_; }
  std::size_t size_bytes() const { return size_ * element_.size; }

  // The address of a host array; null for a buffer.
  std::byte* host_address() const { return host_address_; }

  // `count` elements, starting at `first`.
  Memory slice(std::size_t first, std::size_t count) const { return {*this, first, count}; }

  // Both copy exactly `size_bytes()`, after the jobs that use this memory, and wait for the copy.
  void write_bytes(std::span<const std::byte> from) const;
  void read_bytes(std::span<std::byte> to) const;

  // Waits for every job submitted so far that uses this memory. Throws if one that writes it was interrupted:
  // for a buffer until it is written again, and for a host array, whose writes lull cannot see, only if the
  // program has not been told.
  void wait() const;

 protected:
  Memory(const Memory& whole, std::size_t first, std::size_t count)
      : allocation_(whole.allocation_),
        host_address_(whole.host_address_ ? whole.host_address_ + first * whole.element_.size : nullptr),
        offset_bytes_(whole.offset_bytes_ + first * whole.element_.size),
        size_(count),
        element_(whole.element_) {
    if (first > whole.size_ || count > whole.size_ - first) whole.refuse_slice(first, count);
  }

 private:
  friend struct detail::Access;
  [[noreturn]] void refuse_slice(std::size_t first, std::size_t count) const;

  detail::SoloSharedPtr<detail::Allocation> allocation_;
  std::byte* host_address_ = nullptr;
  std::size_t offset_bytes_ = 0;
  std::size_t size_ = 0;
  Type element_;
};

// Device memory. It belongs to the back end and device of the first kernel that uses it.
template <class T>
class Buffer : public Memory {
 public:
  Buffer() = default;

  Buffer slice(std::size_t first, std::size_t count) const { return {*this, first, count}; }

  void write(std::span<const T> from) const { write_bytes(std::as_bytes(from)); }
  void read(std::span<T> to) const { read_bytes(std::as_writable_bytes(to)); }
  std::vector<T> to_vector() const {
    std::vector<T> values(size());
    read(values);
    return values;
  }

 private:
  friend class Client;
  Buffer(const Buffer& whole, std::size_t first, std::size_t count) : Memory(whole, first, count) {}
  explicit Buffer(Memory memory) : Memory(std::move(memory)) {}
};

// Pinned host memory that the worker shares. Leave its elements alone while a job that uses them is
// unfinished.
template <class T>
class HostArray : public Memory {
 public:
  HostArray() = default;

  HostArray slice(std::size_t first, std::size_t count) const { return {*this, first, count}; }

  T* data() const { return reinterpret_cast<T*>(host_address()); }
  T* begin() const { return data(); }
  T* end() const { return data() + size(); }
  T& operator[](std::size_t index) const { return data()[index]; }

 private:
  friend class Client;
  HostArray(const HostArray& whole, std::size_t first, std::size_t count) : Memory(whole, first, count) {}
  explicit HostArray(Memory memory) : Memory(std::move(memory)) {}
};

}  // namespace lull
