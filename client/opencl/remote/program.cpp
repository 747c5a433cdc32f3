#include "client/opencl/remote/program.hpp"

#include <filesystem>

#include "client/opencl/remote/answers.hpp"
#include "client/opencl/remote/connection.hpp"
#include "client/opencl/remote/container.hpp"
#include "client/opencl/remote/program_state.hpp"

namespace lull::remote {
namespace {

using Step = wire::cl::MakeProgram;

std::optional<wire::cl::Program> open_for(const DeviceDescription& device, std::string_view binary) {
  auto program = from_container(binary);
  return program && program->device() == identity_of(device) ? program : std::nullopt;
}

void take_description(Program::State& state, const wire::cl::Program& program) {
  state.type = program.type();
  state.may_print = program.may_print();
  state.description = program.SerializeAsString();
  for (const wire::cl::Kernel& kernel : program.kernels()) {
    state.kernels.push_back({.name = kernel.name(), .answers = from_wire(kernel.answers())});
    for (const wire::cl::Kernel::Parameter& parameter : kernel.parameters())
      state.kernels.back().parameters.push_back(
          {ParameterDescription::Kind(parameter.kind()), parameter.size(), from_wire(parameter.answers())});
  }
}

// `binary` is the program's, if that is known already.
Built make(const Device& device, Step::Step kind, Step step, std::string_view options,
           std::string_view binary = {}) {
  Connection& connection = *device.connection();
  connection.throw_if_unusable();
  auto owned_state = std::make_unique<Program::State>();
  Program::State& state = *owned_state;
  state.connection = device.connection();
  state.binary = binary;
  auto program = std::make_shared<const Program>(std::move(owned_state));
  {
    const detail::Lock lock(connection.core->mutex());
    connection.core->let_go();
    state.id = connection.session.program_ids().take();
    state.unloading = connection.session.unloading(state.id);
  }

  std::error_code gone;
  step.set_program(state.id);
  step.set_step(kind);
  step.set_options(std::string(options));
  step.set_directory(std::filesystem::current_path(gone).native());
  wire::cl::Request request;
  *request.mutable_make_program() = std::move(step);
  try {
    const wire::cl::Reply reply = connection.call(request);
    if (reply.build_status()) return {reply.build_status(), reply.log()};
    take_description(state, reply.program());
    if (state.may_print) connection.start_printing();
    return {CL_SUCCESS, reply.log(), std::move(program)};
  } catch (const Error& error) {
    if (!error.driver_code()) throw;
    return {error.driver_code(), error.what()};
  }
}

Built make_from_source(const Device& device, Step::Step kind, std::string_view source,
                       std::string_view options, std::span<const Header> headers) {
  Step step;
  step.set_source(std::string(source));
  for (const Header& header : headers) {
    Step::Header& entry = *step.add_headers();
    entry.set_name(header.name);
    entry.set_text(header.text);
  }
  return make(device, kind, std::move(step), options);
}

Built make_from_binary(const Device& device, Step::Step kind, std::string_view binary,
                       std::string_view options) {
  auto content = open_for(device.connection()->description, binary);
  if (!content) return {CL_INVALID_BINARY, "this binary was not made by lull for this device"};
  const bool stays_as_it_is =
      kind == Step::LOAD_BINARY || content->type() == CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
  Step step;
  *step.mutable_binary() = std::move(*content);
  return make(device, kind, std::move(step), options, stays_as_it_is ? binary : "");
}

}  // namespace

Built Program::build(const Device& device, std::string_view source, std::string_view options) {
  return make_from_source(device, Step::BUILD, source, options, {});
}

Built Program::compile(const Device& device, std::string_view source, std::string_view options,
                       std::span<const Header> headers) {
  return make_from_source(device, Step::COMPILE, source, options, headers);
}

Built Program::link(const Device& device, std::span<const Program* const> inputs, std::string_view options) {
  Step step;
  for (const Program* input : inputs) step.add_inputs(input->state_->id);
  return make(device, Step::LINK, std::move(step), options);
}

Built Program::build_binary(const Device& device, std::string_view binary, std::string_view options) {
  return make_from_binary(device, Step::BUILD_BINARY, binary, options);
}

Built Program::load_binary(const Device& device, std::string_view binary) {
  return make_from_binary(device, Step::LOAD_BINARY, binary, "");
}

std::optional<cl_program_binary_type> Program::type_of(const DeviceDescription& device,
                                                       std::string_view binary) {
  const auto content = open_for(device, binary);
  return content ? std::optional(content->type()) : std::nullopt;
}

Program::Program(std::unique_ptr<State> state) : state_(std::move(state)) {}

Program::~Program() {
  Connection& connection = *state_->connection;
  if (connection.core->is_inherited()) return;
  const detail::Lock lock(connection.core->mutex());
  connection.session.hold(std::exchange(state_->unloading, nullptr));
}

cl_program_binary_type Program::type() const { return state_->type; }

const std::vector<KernelDescription>& Program::kernels() const { return state_->kernels; }

const std::string& Program::binary() const {
  Connection& connection = *state_->connection;
  connection.core->throw_if_inherited();
  const std::scoped_lock lock(state_->fetching);
  if (!state_->binary.empty()) return state_->binary;
  wire::cl::Request request;
  request.set_image_of(state_->id);
  wire::cl::Program content;
  content.ParseFromString(state_->description);
  content.MergeFrom(connection.call(request).program());
  content.set_device(identity_of(connection.description));
  return state_->binary = to_container(content);
}

}  // namespace lull::remote
