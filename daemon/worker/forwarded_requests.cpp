#include "daemon/worker/forwarded_requests.hpp"

#include "daemon/device/forwarder.hpp"
#include "proto/opencl.pb.h"

namespace lull::daemon {
namespace {

using Request = wire::cl::Request;

void add_image(Tenancy& tenancy, const wire::cl::AddImage& request, wire::cl::Reply& reply) {
  std::shared_ptr<Region> buffer;
  Range range;
  if (request.buffer_region()) {
    buffer = tenancy.region(request.buffer_region());
    range = {buffer->memory.get(), request.buffer_offset(), request.buffer_bytes()};
    if (!range.size || range.offset > range.memory->size || range.size > range.memory->size - range.offset)
      fail(ErrorCode::invalid_argument, "the image reaches outside its buffer");
  }
  auto image = tenancy.workshop().forwarder().make_image(request, range);
  reply.set_pixel_bytes(image->pixel_bytes);
  tenancy.add(request.region(), std::move(image), std::move(buffer));
}

void make_program(Tenancy& tenancy, const wire::cl::MakeProgram& request, wire::cl::Reply& reply) {
  std::vector<std::shared_ptr<Program>> inputs;
  for (const std::uint32_t id : request.inputs()) {
    const auto input = tenancy.program(id);
    inputs.emplace_back(input, input->program.get());
  }
  Workshop& workshop = tenancy.workshop();
  auto [program, outcome] = workshop.compiler().in_time("the program", [&workshop, request, inputs] {
    wire::cl::Reply outcome;
    auto program = workshop.forwarder().make_program(request, inputs, outcome);
    return std::pair(std::move(program), std::move(outcome));
  });
  reply = std::move(outcome);
  if (program) tenancy.add(request.program(), std::move(program));
}

// PoCL compiles for this.
std::string image_of(Workshop& workshop, const std::shared_ptr<LoadedProgram>& loaded) {
  return workshop.compiler().in_time(
      "the program", [&workshop, loaded] { return workshop.forwarder().image_of(*loaded->program); });
}

}  // namespace

bool is_about_a_program(std::string_view request) {
  constexpr int wire_type_bits = 3;
  const int field = request.empty() ? 0 : request[0] >> wire_type_bits;
  return field == Request::kMakeProgramFieldNumber || field == Request::kImageOfFieldNumber;
}

std::string perform_forwarded(Tenancy& tenancy, const std::string& bytes, Descriptor descriptor) {
  Request request;
  if (!request.ParseFromString(bytes))
    fail(ErrorCode::protocol, "malformed frame: it does not hold a lull.wire.cl.Request");
  Forwarder& forwarder = tenancy.workshop().forwarder();
  wire::cl::Reply reply;
  if (request.has_partition()) {
    forwarder.partition(request.partition(), reply);
  } else if (request.has_list_formats()) {
    forwarder.list_formats(request.list_formats(), reply);
  } else if (request.has_add_image()) {
    add_image(tenancy, request.add_image(), reply);
  } else if (request.has_make_program()) {
    make_program(tenancy, request.make_program(), reply);
  } else if (request.has_image_of()) {
    reply.mutable_program()->set_image(image_of(tenancy.workshop(), tenancy.program(request.image_of())));
  } else if (request.has_print_to()) {
    tenancy.print_to(std::move(descriptor));
  } else {
    fail(ErrorCode::invalid_argument, "a worker does not take this request");
  }
  return reply.SerializeAsString();
}

}  // namespace lull::daemon
