#include "daemon/device/opencl/forwarding/forwarder.hpp"

#include "daemon/compile/opencl/program_builder.hpp"
#include "daemon/device/opencl/forwarding/answers.hpp"
#include "daemon/device/opencl/forwarding/image.hpp"
#include "daemon/device/opencl/forwarding/program.hpp"
#include "daemon/device/opencl/forwarding/sub_devices.hpp"
#include "daemon/device/opencl/stream.hpp"

namespace lull::daemon::opencl {
namespace {

class OpenclForwarder final : public Forwarder {
 public:
  explicit OpenclForwarder(const Context& context) : context_(context) {}

  void partition(const wire::cl::Partition& request, wire::cl::Reply& reply) override {
    for (const auto& part :
         opencl::partition(context_.device, {request.properties().begin(), request.properties().end()}))
      add_device_answers(*reply.add_sub_devices()->mutable_answers(), part.get());
  }

  void list_formats(const wire::cl::ListFormats& request, wire::cl::Reply& reply) override {
    for (const cl_image_format& format :
         list<cl_image_format>("list image formats", driver().clGetSupportedImageFormats,
                               context_.handle.get(), request.flags(), request.type())) {
      wire::cl::Format& entry = *reply.add_formats();
      entry.set_order(format.image_channel_order);
      entry.set_type(format.image_channel_data_type);
    }
  }

  std::unique_ptr<Memory> make_image(const wire::cl::AddImage& request, const Range& buffer) override {
    return std::make_unique<Image>(context_, request, buffer);
  }

  std::unique_ptr<Program> make_program(const wire::cl::MakeProgram& request,
                                        std::span<const std::shared_ptr<Program>> inputs,
                                        wire::cl::Reply& reply) override {
    return ForwardedProgram::make(context_, request, inputs, reply);
  }

  std::string image_of(const Program& program) override {
    return opencl::image_of(ForwardedProgram::from(program).handle.get());
  }

  std::unique_ptr<Stream> create_stream(std::atomic<std::uint64_t>& completion_word,
                                        std::uint32_t priority) override {
    return make_stream(context_, completion_word, priority);
  }

 private:
  const Context& context_;
};

}  // namespace

std::unique_ptr<Forwarder> make_forwarder(const Context& context) {
  return std::make_unique<OpenclForwarder>(context);
}

}  // namespace lull::daemon::opencl
