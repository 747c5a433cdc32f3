#pragma once

#include <array>
#include <cstddef>

#include "client/opencl/remote/device.hpp"

namespace lull::remote {

struct Storage;

using Triple = std::array<std::size_t, 3>;

// A buffer, a part of one, or an image, on one device. Copies and parts share it. Its content starts
// undefined, and nothing orders the jobs that use it but their queues.
class Memory {
 public:
  Memory() = default;  // a null buffer

  // These three may block for an exchange with the worker, and when memory is short until jobs free some.

  static Memory buffer(const Device& device, std::size_t bytes);
  // Only the access bits of `flags` count. `shape`'s pitches and buffer are ignored: an image of type
  // CL_MEM_OBJECT_IMAGE1D_BUFFER lies in `buffer`, which is null for any other.
  static Memory image(const Device& device, cl_mem_flags flags, const cl_image_format& format,
                      const cl_image_desc& shape, const Memory& buffer);
  // Host memory to map into, and of no other use than its address. `Queue::read` and `write` know addresses
  // in it, and move plain ranges to and from there with no copy on the host.
  static Memory pinned(const Device& device, std::size_t bytes);

  explicit operator bool() const { return storage_ != nullptr; }

  // Of a buffer. A kernel takes a part that starts at a multiple of CL_DEVICE_MEM_BASE_ADDR_ALIGN.
  Memory part(std::size_t offset, std::size_t bytes) const { return {storage_, offset_ + offset, bytes}; }

  // Of pinned memory, and of a buffer on a device that works on host memory; otherwise null. A read
  // or write between such a buffer and its own address copies nothing.
  std::byte* host_address() const;

  const Storage* storage() const { return storage_.get(); }
  std::size_t offset() const { return offset_; }
  std::size_t size() const { return size_; }

 private:
  Memory(std::shared_ptr<const Storage> storage, std::size_t offset, std::size_t size)
      : storage_(std::move(storage)), offset_(offset), size_(size) {}

  std::shared_ptr<const Storage> storage_;
  std::size_t offset_ = 0;
  std::size_t size_ = 0;
};

// Where a copy starts, as OpenCL's own calls give it. A copy also has an extent, whose unused axes are 1.
// Along x, an origin in an image and the extent of a copy with an image count pixels; all else counts bytes.
// A pitch of 0 means tightly packed, which a buffer must be if the other end is an image. Images have none.
struct Location {
  const Memory& memory;
  Triple origin{};
  std::size_t row_pitch = 0;
  std::size_t slice_pitch = 0;
};

// The same in the program's memory. `row_pitch` is the step along the extent's y, so for an array of 1D
// images it is what OpenCL calls the slice pitch.
struct HostLocation {
  void* address = nullptr;  // of the first byte that is copied
  std::size_t row_pitch = 0;
  std::size_t slice_pitch = 0;
};

}  // namespace lull::remote
