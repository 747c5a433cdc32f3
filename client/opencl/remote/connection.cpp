#include "client/opencl/remote/connection.hpp"

#include "proto/opencl.pb.h"
#include "proto/text.hpp"

namespace lull::remote {
namespace {

// Whether a later worker would make the very same program of it. Headers may change, and from OpenCL C 2.0 on
// a program may have variables, of which a binary does not tell.
bool is_repeatable(const wire::cl::MakeProgram& step) {
  const auto mentions = [&](const char* word) {
    return step.source().find(word) != std::string::npos || step.options().find(word) != std::string::npos;
  };
  return step.step() == wire::cl::MakeProgram::BUILD &&
         std::ranges::none_of(
             std::array{"include", "import", "imacros", "-cl-std=CL2", "-cl-std=CL3", "-cl-std=CLC"},
             mentions);
}

}  // namespace

std::string identity_of(const DeviceDescription& device) {
  std::string identity;
  for (const cl_uint name : {CL_DEVICE_NAME, CL_DRIVER_VERSION})
    if (const auto answer = device.answers.find(name); answer != device.answers.end())
      identity += answer->second;
  return identity;
}

Connection::Connection(const DeviceDescription& device)
    : description(device),
      core(detail::Core::connect({.device = device.id}, {device.partition, [] { futex_bump(progress); }})),
      session(core->session_for(Language::opencl)) {
  // Numbers shift when a card comes or goes, and the program listed its devices at its start.
  const auto name = device.answers.find(CL_DEVICE_NAME);
  if (name != device.answers.end() && printable(name->second.c_str()) != session.device().name)
    fail(ErrorCode::no_device, "{} is now another device, {}; restart the program", device.id,
         session.device().name);
}

wire::cl::Reply Connection::call(const wire::cl::Request& request, int descriptor) {
  throw_if_unusable();
  wire::Request envelope;
  envelope.set_opencl(request.SerializeAsString());
  using Kind = detail::Belongings::Kind;
  std::optional<detail::Belongings::Key> makes;
  if (request.has_print_to()) makes = {Kind::printout, 0};
  if (request.has_make_program() && is_repeatable(request.make_program()))
    makes = {Kind::program, request.make_program().program()};
  if (!makes && (request.has_make_program() || request.has_add_image())) session.can_be_rebuilt = false;
  wire::cl::Reply reply;
  if (!reply.ParseFromString(session.link().call(std::move(envelope), descriptor, makes).opencl()))
    fail(ErrorCode::protocol, "the worker's answer is malformed");
  return reply;
}

std::unique_ptr<detail::Allocation> Connection::allocate(std::size_t bytes, bool on_device) {
  throw_if_unusable();
  auto allocation = std::make_unique<detail::Allocation>(core, on_device ? &session : nullptr, bytes);
  if (allocation->block->slab.host) session.introduce(allocation->block->slab);
  return allocation;
}

Track& Connection::borrow_track(detail::LaneKind kind) {
  throw_if_unusable();
  detail::Lane& lane = session.borrow_lane(kind);
  const detail::Lock lock(core->mutex());
  const auto known = std::ranges::find_if(tracks_, [&](const Track& track) { return &track.lane == &lane; });
  return known == tracks_.end() ? tracks_.emplace_back(*this, lane) : *known;
}

std::vector<Track*> Connection::tracks() {
  const detail::Lock lock(core->mutex());
  std::vector<Track*> all;
  for (Track& track : tracks_) all.push_back(&track);
  return all;
}

void Connection::start_printing() {
  std::call_once(has_started_printing_, [this] {
    wire::cl::Request request;
    request.set_print_to(true);
    call(request, printout.descriptor());
  });
}

}  // namespace lull::remote
