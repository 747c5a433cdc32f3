#include "daemon/device/opencl/memory.hpp"

#include <spdlog/spdlog.h>

#include <bit>

#include "proto/text.hpp"

namespace lull::daemon::opencl {
namespace {

// More than a kernel has parameters.
constexpr std::size_t kept_views = 1024;
constexpr std::array<std::byte, 16> zeros{};

cl_event write_a_zero(const Context& context, cl_mem buffer, std::string_view action) {
  cl_event event = nullptr;
  check(driver().clEnqueueWriteBuffer(context.chores.get(), buffer, CL_FALSE, 0, 1, zeros.data(), 0, nullptr,
                                      &event),
        action);
  return event;
}

}  // namespace

Owned<cl_mem> new_buffer(const Context& context, std::uint64_t bytes) {
  return create("allocate " + format_bytes(bytes) + " of device memory", driver().clCreateBuffer,
                context.handle.get(), CL_MEM_READ_WRITE, bytes, nullptr);
}

Owned<cl_mem> new_sub_buffer(const Range& range) {
  const cl_buffer_region region{range.offset, range.size};
  return create("slice a buffer", driver().clCreateSubBuffer, buffer_of(range).handle(), 0,
                CL_BUFFER_CREATE_TYPE_REGION, &region);
}

Buffer::Buffer(const Context& context, std::uint64_t bytes)
    : Memory(bytes, false), context_(context), handle_(new_buffer(context, bytes)) {
  // Drivers allocate on first use. NVIDIA's tells of running out only if that is a write.
  const Owned<cl_event> touched(
      write_a_zero(context, handle(), "allocate " + format_bytes(bytes) + " of device memory"));
  wipe();
}

void Buffer::wipe() {
  const Owned<cl_event> filled(enqueue_zero(context_.chores.get(), {this, 0, size}));
  // NVIDIA's driver would report the fill only after all running kernels, but a copy behind it at once.
  context_.finish_chore(write_a_zero(context_, handle(), "zero memory"));
}

Buffer::Buffer(const Context& context, std::span<std::byte> pages)
    : Memory(pages.size(), true),
      context_(context),
      handle_(create("share " + format_bytes(size) + " of host memory", driver().clCreateBuffer,
                     context.handle.get(), CL_MEM_USE_HOST_PTR, size, pages.data())),
      pages_(pages.data()) {
  if (context.is_cpu) return;
  // Mapping is what pins it.
  cl_int status = CL_SUCCESS;
  cl_event mapped = nullptr;
  pinned_ = static_cast<std::byte*>(driver().clEnqueueMapBuffer(context.chores.get(), handle(), CL_FALSE,
                                                                CL_MAP_READ | CL_MAP_WRITE, 0, size, 0,
                                                                nullptr, &mapped, &status));
  check(status, "pin host memory");
  context.finish_chore(mapped);
}

Buffer::~Buffer() {
  try {
    cl_command_queue chores = context_.chores.get();
    if (!is_host) wipe();
    if (!pinned_) return;
    cl_event unmapped = nullptr;
    check(driver().clEnqueueUnmapMemObject(chores, handle(), pinned_, 0, nullptr, &unmapped),
          "unpin host memory");
    context_.finish_chore(unmapped);
  } catch (const Error& error) {
    spdlog::debug("{}", error.what());
  }
}

cl_mem Buffer::view(std::uint64_t offset, std::uint64_t bytes) {
  // A GPU refuses a larger buffer for a `constant` parameter, however little of it is meant.
  constexpr std::uint64_t constant_bytes = 64 << 10;
  if (offset == 0 && (context_.is_cpu || bytes > constant_bytes || size <= constant_bytes)) return handle();
  if (views_.size() >= kept_views) older_views_ = std::exchange(views_, {});
  Owned<cl_mem>& view = views_[{offset, bytes}];
  if (!view) view = new_sub_buffer({this, offset, bytes});
  return view.get();
}

cl_event enqueue_zero(cl_command_queue queue, const Range& range) {
  const std::size_t pattern = std::size_t(1) << std::countr_zero(range.offset | range.size | zeros.size());
  cl_event event = nullptr;
  check(driver().clEnqueueFillBuffer(queue, buffer_of(range).handle(), zeros.data(), pattern, range.offset,
                                     range.size, 0, nullptr, &event),
        "zero memory");
  return event;
}

}  // namespace lull::daemon::opencl
