#pragma once

#include "daemon/device/device.hpp"

namespace lull::wire::cl {
class AddImage;
class ListFormats;
class MakeProgram;
class Partition;
class Reply;
}  // namespace lull::wire::cl

namespace lull::daemon {

// What an OpenCL device offers to lull's own OpenCL driver: the real driver's answers and objects, with
// nothing added or converted. Any thread may call it, and its errors carry the driver's code.
class Forwarder {
 public:
  virtual ~Forwarder() = default;

  virtual void partition(const wire::cl::Partition& request, wire::cl::Reply& reply) = 0;
  virtual void list_formats(const wire::cl::ListFormats& request, wire::cl::Reply& reply) = 0;

  // Zeroed as `Device::allocate` does, unless it lies in `buffer`, which must outlive it.
  virtual std::unique_ptr<Memory> make_image(const wire::cl::AddImage& request, const Range& buffer) = 0;

  // Null if the build failed, and then `reply` says why.
  virtual std::unique_ptr<Program> make_program(const wire::cl::MakeProgram& request,
                                                std::span<const std::shared_ptr<Program>> inputs,
                                                wire::cl::Reply& reply) = 0;
  virtual std::string image_of(const Program& program) = 0;

  virtual std::unique_ptr<Stream> create_stream(std::atomic<std::uint64_t>& completion_word,
                                                std::uint32_t priority) = 0;
};

}  // namespace lull::daemon
