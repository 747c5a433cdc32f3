// Building, compiling and linking. Each is over when its call returns, which has run the callback by then.

#include "client/opencl/entry.hpp"
#include "client/opencl/program.hpp"

namespace lull::icd {
namespace {

using Callback = void(CL_CALLBACK*)(cl_program, void*);

void check_callback(Callback callback, const void* data) {
  if (!callback && data) refuse(CL_INVALID_VALUE, "there is user data but no callback");
}

void require(const Context& context, std::span<const std::size_t> devices, cl_device_info tool, cl_int code) {
  for (const std::size_t index : devices)
    if (const Device& device = *context.devices()[index]; !device.fact<cl_bool>(tool))
      refuse(code, "{} has no compiler or no linker", device.name());
}

std::vector<std::size_t> devices_of(const Program& program, cl_uint count, const cl_device_id* handles) {
  std::vector<std::size_t> devices = indices_of(program.context(), count, handles);
  for (cl_device_id handle : std::span(handles, count)) program.index_of(handle);
  return handles ? devices : program.devices();
}

void conclude(Program& program, const std::optional<Refusal>& failure, Callback callback, void* data) {
  if (callback) callback(&program, data);
  if (failure) throw Refusal(*failure);
}

void build_program(cl_program handle, cl_uint count, const cl_device_id* handles, const char* options,
                   Callback callback, void* data) {
  auto& program = checked<Program>(handle);
  const std::vector<std::size_t> devices = devices_of(program, count, handles);
  check_callback(callback, data);
  if (program.source())
    require(program.context(), devices, CL_DEVICE_COMPILER_AVAILABLE, CL_COMPILER_NOT_AVAILABLE);
  for (const std::size_t device : devices)
    if (!program.source() && !program.on(device).given_binary)
      refuse(CL_INVALID_OPERATION, "the program was made neither from source nor from a binary");

  const auto build = [&](const remote::Device& worker, std::size_t device, std::string_view words) {
    if (program.source()) return remote::Program::build(worker, *program.source(), words);
    return remote::Program::build_binary(worker, *program.on(device).given_binary, words);
  };
  conclude(program, program.rebuild(devices, options, build), callback, data);
}

std::vector<remote::Header> headers_from(cl_uint count, const cl_program* programs, const char** names) {
  if (count ? !programs || !names : programs || names)
    refuse(CL_INVALID_VALUE, "the lists of headers and their length of {} disagree", count);
  std::vector<remote::Header> headers;
  for (std::size_t index = 0; index < count; ++index) {
    const std::optional<std::string>& text = checked<Program>(programs[index]).source();
    if (!text || !names[index]) refuse(CL_INVALID_VALUE, "header {} has no source or no name", index);
    // The first of a name counts.
    if (!std::ranges::count(headers, std::string(names[index]), &remote::Header::name))
      headers.push_back({names[index], *text});
  }
  return headers;
}

void compile_program(cl_program handle, cl_uint count, const cl_device_id* handles, const char* options,
                     cl_uint header_count, const cl_program* header_programs, const char** header_names,
                     Callback callback, void* data) {
  auto& program = checked<Program>(handle);
  const std::vector<std::size_t> devices = devices_of(program, count, handles);
  const std::vector<remote::Header> headers = headers_from(header_count, header_programs, header_names);
  check_callback(callback, data);
  if (!program.source()) refuse(CL_INVALID_OPERATION, "the program has no source");
  require(program.context(), devices, CL_DEVICE_COMPILER_AVAILABLE, CL_COMPILER_NOT_AVAILABLE);

  const auto compile = [&](const remote::Device& worker, std::size_t /*device*/, std::string_view words) {
    return remote::Program::compile(worker, *program.source(), words, headers);
  };
  conclude(program, program.rebuild(devices, options, compile), callback, data);
}

// Empty if none of the programs has anything for the device.
std::vector<Build> inputs_on(std::size_t device, std::span<const cl_program> programs) {
  std::vector<Build> inputs;
  for (cl_program program : programs) {
    Build build = checked<Program>(program).on(device);
    if (build.status == CL_BUILD_IN_PROGRESS)
      refuse(CL_INVALID_OPERATION, "an input is still being compiled");
    if (build.type == CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT || build.type == CL_PROGRAM_BINARY_TYPE_LIBRARY)
      inputs.push_back(std::move(build));
  }
  if (!inputs.empty() && inputs.size() != programs.size())
    refuse(CL_INVALID_OPERATION, "only some of the inputs are compiled objects or libraries");
  return inputs;
}

remote::Built link_inputs(const remote::Device& worker, std::vector<Build>& inputs,
                          std::string_view options) {
  std::vector<const remote::Program*> programs;
  for (Build& input : inputs) {
    if (!input.program) {
      remote::Built loaded = remote::Program::load_binary(worker, *input.given_binary);
      if (!loaded.program) return loaded;
      input.program = loaded.program;
    }
    programs.push_back(input.program.get());
  }
  return remote::Program::link(worker, programs, options);
}

// A link that fails gives a program all the same, for its log.
void link_program(cl_context handle, cl_uint count, const cl_device_id* handles, const char* options,
                  cl_uint input_count, const cl_program* programs, Callback callback, void* data,
                  cl_program* result) {
  auto& context = checked<Context>(handle);
  const std::vector<std::size_t> devices = indices_of(context, count, handles);
  if (!programs || input_count == 0) refuse(CL_INVALID_VALUE, "there is nothing to link");
  for (cl_program program : std::span(programs, input_count)) checked_in<Program>(context, program);
  check_callback(callback, data);
  require(context, devices, CL_DEVICE_LINKER_AVAILABLE, CL_LINKER_NOT_AVAILABLE);

  std::vector<std::vector<Build>> inputs(context.devices().size());
  std::vector<std::size_t> linked;
  for (const std::size_t device : devices) {
    inputs[device] = inputs_on(device, {programs, input_count});
    if (!inputs[device].empty()) linked.push_back(device);
  }
  if (linked.empty()) refuse(CL_INVALID_OPERATION, "the inputs are not compiled objects or libraries");

  const Ref<Program> program = make<Program>(context, devices);
  const std::optional<Refusal> failure = program->rebuild(
      linked, options, [&](const remote::Device& worker, std::size_t device, std::string_view words) {
        return link_inputs(worker, inputs[device], words);
      });
  if (failure && failure->code() != CL_LINK_PROGRAM_FAILURE) throw Refusal(*failure);
  *result = program->retain();
  conclude(*program, failure, callback, data);
}

cl_program link_entry(cl_context context, cl_uint count, const cl_device_id* devices, const char* options,
                      cl_uint input_count, const cl_program* inputs, Callback callback, void* data,
                      cl_int* code) noexcept {
  cl_program result = nullptr;
  const cl_int status = Entry<"clLinkProgram", link_program>::call(
      context, count, devices, options, input_count, inputs, callback, data, &result);
  if (code) *code = status;
  return result;
}

}  // namespace

void add_build_calls(cl_icd_dispatch& table) {
  LULL_ENTRY(clBuildProgram, build_program);
  LULL_ENTRY(clCompileProgram, compile_program);
  table.clLinkProgram = link_entry;
}

}  // namespace lull::icd
