#pragma once

#include <map>

#include "daemon/device/device.hpp"
#include "daemon/device/opencl/context.hpp"

namespace lull::daemon::opencl {

class Buffer final : public Memory {
 public:
  Buffer(const Context& context, std::uint64_t bytes);
  Buffer(const Context& context, std::span<std::byte> pages);
  ~Buffer() override;

  cl_mem handle() const { return handle_.get(); }

  // On a device with memory of its own, host memory is the pinned end of reads and writes.
  std::byte* pinned() const { return pinned_; }

  // Of host memory on any device.
  std::byte* host_address() const { return pinned_ ? pinned_ : pages_; }

  // A buffer that starts at an aligned offset. It stays valid for one launch's worth of further calls.
  cl_mem view(std::uint64_t offset, std::uint64_t bytes);

 private:
  using Views = std::map<std::pair<std::uint64_t, std::uint64_t>, Owned<cl_mem>>;

  void wipe();

  const Context& context_;
  Owned<cl_mem> handle_;
  std::byte* pages_ = nullptr;
  std::byte* pinned_ = nullptr;
  Views views_;
  Views older_views_;
};

inline Buffer& buffer_of(const Range& range) { return *static_cast<Buffer*>(range.memory); }

Owned<cl_mem> new_buffer(const Context& context, std::uint64_t bytes);

Owned<cl_mem> new_sub_buffer(const Range& range);

cl_event enqueue_zero(cl_command_queue queue, const Range& range);

}  // namespace lull::daemon::opencl
