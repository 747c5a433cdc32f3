#include "daemon/device/opencl/forwarding/image.hpp"

#include <spdlog/spdlog.h>

#include "daemon/device/opencl/memory.hpp"
#include "proto/opencl.pb.h"

namespace lull::daemon::opencl {
namespace {

constexpr std::array<cl_uint, 4> black{};
constexpr Sizes origin{};

Sizes extent_of(const wire::cl::AddImage& image) {
  switch (image.type()) {
    case CL_MEM_OBJECT_IMAGE1D_ARRAY:
      return {image.width(), image.layers(), 1};
    case CL_MEM_OBJECT_IMAGE2D:
      return {image.width(), image.height(), 1};
    case CL_MEM_OBJECT_IMAGE2D_ARRAY:
      return {image.width(), image.height(), image.layers()};
    case CL_MEM_OBJECT_IMAGE3D:
      return {image.width(), image.height(), image.depth()};
    default:
      return {image.width(), 1, 1};
  }
}

// PoCL makes no image of a sub-buffer, so that is the last resort.
Owned<cl_mem> buffer_under(const Context& context, const Range& range) {
  if (!range.memory) return nullptr;
  const Buffer& whole = buffer_of(range);
  if (whole.is_host)
    return create("create an image", driver().clCreateBuffer, context.handle.get(), CL_MEM_USE_HOST_PTR,
                  range.size, whole.host_address() + range.offset);
  if (range.offset) return new_sub_buffer(range);
  check(driver().clRetainMemObject(whole.handle()), "create an image");
  return Owned<cl_mem>(whole.handle());
}

}  // namespace

Image::Image(const Context& context, const wire::cl::AddImage& request, const Range& buffer)
    : Memory(0, false),
      context_(context),
      extent_(extent_of(request)),
      buffer_(buffer_under(context, buffer)) {
  const cl_image_format format{request.format().order(), request.format().type()};
  cl_image_desc shape{request.type(), request.width(), request.height(), request.depth(), request.layers()};
  shape.buffer = buffer_.get();
  const cl_mem_flags access = request.flags() & (CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY);
  handle_ = create("create an image", driver().clCreateImage, context.handle.get(), access, &format, &shape,
                   nullptr);
  pixel_bytes =
      std::max<std::size_t>(info<std::size_t>(driver().clGetImageInfo, handle(), CL_IMAGE_ELEMENT_SIZE), 1);
  image_bytes = pixel_bytes * extent_[0] * extent_[1] * extent_[2];
  if (buffer_) return;
  // Drivers allocate on first use. NVIDIA's tells of running out only if that is a write.
  const Sizes one_pixel{1, 1, 1};
  check(driver().clEnqueueWriteImage(context.chores.get(), handle(), CL_FALSE, origin.data(),
                                     one_pixel.data(), 0, 0, black.data(), 0, nullptr, nullptr),
        "allocate an image");
  zero();
}

Image::~Image() {
  try {
    if (!buffer_) zero();
  } catch (const Error& error) {
    spdlog::debug("{}", error.what());
  }
}

void Image::zero() const {
  cl_event filled = nullptr;
  check(driver().clEnqueueFillImage(context_.chores.get(), handle(), black.data(), origin.data(),
                                    extent_.data(), 0, nullptr, &filled),
        "zero an image");
  context_.finish_chore(filled);
}

}  // namespace lull::daemon::opencl
