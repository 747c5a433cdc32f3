#include "client/opencl/program.hpp"

#include <numeric>

#include "client/opencl/entry.hpp"

namespace lull::icd {
namespace {

// As the driver states them.
std::shared_ptr<Capacity[]> capacities_of(const remote::Program& program, const Device& device) {
  const cl_ulong local_bytes = device.limits().local_bytes;
  std::shared_ptr<Capacity[]> capacities(new Capacity[program.kernels().size()]);
  Capacity* next = capacities.get();
  for (const remote::KernelDescription& kernel : program.kernels()) {
    next->group = fact<std::size_t>(kernel.answers, CL_KERNEL_WORK_GROUP_SIZE);
    next->local_bytes =
        local_bytes - std::min(fact<cl_ulong>(kernel.answers, CL_KERNEL_LOCAL_MEM_SIZE), local_bytes);
    ++next;
  }
  return capacities;
}

}  // namespace

Program::Attachment::Attachment(Program& program) : program_(&program) {
  const std::scoped_lock lock(program.mutex_);
  const auto build = std::ranges::find_if(program.builds_, &Build::is_executable);
  if (program.is_building_ || build == program.builds_.end())
    refuse(CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built");
  kernels_ = &build->program->kernels();
  ++program.attachments_;
}

Program::Program(Context& context, std::vector<std::size_t> devices, std::optional<std::string> source,
                 std::span<const Build> given)
    : context_(&context),
      source_(std::move(source)),
      devices_(std::move(devices)),
      builds_(context.devices().size()) {
  for (std::size_t index = 0; index < given.size(); ++index) builds_[devices_[index]] = given[index];
}

Build Program::on(std::size_t device) const {
  const std::scoped_lock lock(mutex_);
  return builds_[device];
}

std::size_t Program::index_of(cl_device_id device) const {
  const std::size_t index = context_->index_of(device);
  if (!std::ranges::count(devices_, index))
    refuse(CL_INVALID_DEVICE, "the program was not made for this device");
  return index;
}

std::optional<Refusal> Program::rebuild(std::span<const std::size_t> devices, const char* options,
                                        const Make& make) {
  std::unique_lock lock(mutex_);
  if (is_building_) refuse(CL_INVALID_OPERATION, "another thread is building the program");
  if (attachments_) refuse(CL_INVALID_OPERATION, "the program has kernels; release them first");
  is_building_ = true;
  for (const std::size_t device : devices) builds_[device].status = CL_BUILD_IN_PROGRESS;

  std::optional<Refusal> failure;
  for (const std::size_t device : devices) {
    lock.unlock();
    remote::Built built;
    try {
      built = make(context_->worker(device), device, options ? options : "");
    } catch (const std::exception& error) {
      built = {current_refusal().code(), error.what()};
    }
    if (!built.program && !failure) failure.emplace(built.status, built.log);
    lock.lock();
    Build& build = builds_[device];
    build.status = built.program ? CL_BUILD_SUCCESS : CL_BUILD_ERROR;
    if (built.program || !build.given_binary)
      build.type = built.program ? built.program->type() : CL_PROGRAM_BINARY_TYPE_NONE;
    build.options = options ? std::optional<std::string>(options) : std::nullopt;
    build.log = std::move(built.log);
    build.capacities = built.program ? capacities_of(*built.program, *context_->devices()[device]) : nullptr;
    build.program = std::move(built.program);
  }
  is_building_ = false;
  return failure;
}

std::vector<std::size_t> indices_of(const Context& context, cl_uint count, const cl_device_id* devices) {
  if ((count == 0) != (devices == nullptr))
    refuse(CL_INVALID_VALUE, "the list of devices and its length of {} disagree", count);
  std::vector<std::size_t> indices(devices ? 0 : context.devices().size());
  std::iota(indices.begin(), indices.end(), 0);
  for (cl_device_id device : std::span(devices, count))
    if (const std::size_t index = context.index_of(device); !std::ranges::count(indices, index))
      indices.push_back(index);
  return indices;
}

namespace {

cl_program create_with_source(cl_context handle, cl_uint count, const char** strings, const size_t* lengths) {
  auto& context = checked<Context>(handle);
  if (!strings || count == 0) refuse(CL_INVALID_VALUE, "there is no source");
  std::string source;
  for (std::size_t index = 0; index < count; ++index) {
    if (!strings[index]) refuse(CL_INVALID_VALUE, "string {} is null", index);
    // Some programs count the final zero.
    source.append(strings[index],
                  ::strnlen(strings[index], lengths && lengths[index] ? lengths[index] : PTRDIFF_MAX));
  }
  return make<Program>(context, indices_of(context, 0, nullptr), std::move(source))->retain();
}

cl_program create_with_binary(cl_context handle, cl_uint count, const cl_device_id* devices,
                              const size_t* lengths, const unsigned char** binaries, cl_int* statuses) {
  auto& context = checked<Context>(handle);
  std::vector<std::size_t> indices = indices_of(context, count, devices);
  if (!devices || !lengths || !binaries) refuse(CL_INVALID_VALUE, "there are no devices or no binaries");
  if (indices.size() != count) refuse(CL_INVALID_DEVICE, "a device is named twice");

  std::vector<Build> given(count);
  cl_int failure = CL_SUCCESS;
  for (std::size_t index = 0; index < count; ++index) {
    cl_int status = CL_INVALID_VALUE;
    if (binaries[index] && lengths[index]) {
      auto binary =
          std::make_shared<std::string>(reinterpret_cast<const char*>(binaries[index]), lengths[index]);
      const auto type = remote::Program::type_of(context.devices()[indices[index]]->description(), *binary);
      if (type) given[index] = {.type = *type, .given_binary = binary};
      status = type ? CL_SUCCESS : CL_INVALID_BINARY;
    }
    if (statuses) statuses[index] = status;
    if (failure == CL_SUCCESS) failure = status;
  }
  if (failure != CL_SUCCESS)
    refuse(failure, "a binary is missing, or lull did not make it for such a device");
  return make<Program>(context, std::move(indices), std::nullopt, given)->retain();
}

cl_program create_with_built_ins(cl_context context, cl_uint count, const cl_device_id* devices,
                                 const char* /*names*/) {
  indices_of(checked<Context>(context), count, devices);
  refuse(CL_INVALID_VALUE, "lull does not forward built-in kernels");
}

std::string_view binary_of(const Build& build) {
  if (build.program) return build.program->binary();
  return build.given_binary ? *build.given_binary : std::string_view();
}

void give_binaries(const Program& program, const Answer& answer) {
  auto* to = static_cast<char* const*>(answer.reserve(program.devices().size() * sizeof(char*)));
  for (std::size_t index = 0; to && index < program.devices().size(); ++index) {
    const Build build = program.on(program.devices()[index]);
    if (to[index]) std::ranges::copy(binary_of(build), to[index]);
  }
}

std::string kernel_names(const Program::Attachment& executable) {
  std::string names;
  for (const remote::KernelDescription& kernel : executable.kernels())
    names += (names.empty() ? "" : ";") + kernel.name;
  return names;
}

void get_program_info(cl_program handle, cl_program_info name, size_t room, void* to, size_t* size) {
  auto& program = checked<Program>(handle);
  const Answer answer(room, to, size);
  switch (name) {
    case CL_PROGRAM_REFERENCE_COUNT:
      return answer.value<cl_uint>(program.references());
    case CL_PROGRAM_CONTEXT:
      return answer.value<cl_context>(&program.context());
    case CL_PROGRAM_NUM_DEVICES:
      return answer.value<cl_uint>(program.devices().size());
    case CL_PROGRAM_DEVICES: {
      std::vector<cl_device_id> handles;
      for (const std::size_t device : program.devices())
        handles.push_back(program.context().devices()[device].get());
      return answer.list(handles);
    }
    case CL_PROGRAM_SOURCE:
      return answer.text(program.source().value_or(""));
    case CL_PROGRAM_IL:
      return answer.nothing();
    case CL_PROGRAM_BINARY_SIZES: {
      std::vector<size_t> sizes;
      for (const std::size_t device : program.devices())
        sizes.push_back(binary_of(program.on(device)).size());
      return answer.list(sizes);
    }
    case CL_PROGRAM_BINARIES:
      return give_binaries(program, answer);
    case CL_PROGRAM_NUM_KERNELS:
      return answer.value<size_t>(Program::Attachment(program).kernels().size());
    case CL_PROGRAM_KERNEL_NAMES:
      return answer.text(kernel_names(Program::Attachment(program)));
    case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
    case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT:
      return answer.value<cl_bool>(CL_FALSE);
    default:
      refuse_query(name);
  }
}

void get_build_info(cl_program handle, cl_device_id device, cl_program_build_info name, size_t room, void* to,
                    size_t* size) {
  const auto& program = checked<Program>(handle);
  const Build build = program.on(program.index_of(device));
  const Answer answer(room, to, size);
  switch (name) {
    case CL_PROGRAM_BUILD_STATUS:
      return answer.value<cl_build_status>(build.status);
    case CL_PROGRAM_BUILD_OPTIONS:
      return answer.text(build.options.value_or(""));
    case CL_PROGRAM_BUILD_LOG:
      return answer.text(build.log);
    case CL_PROGRAM_BINARY_TYPE:
      return answer.value<cl_program_binary_type>(build.type);
    case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
      return answer.value<size_t>(0);
    default:
      refuse_query(name);
  }
}

}  // namespace

void add_program_calls(cl_icd_dispatch& table) {
  LULL_ENTRY(clCreateProgramWithSource, create_with_source);
  LULL_ENTRY(clCreateProgramWithBinary, create_with_binary);
  LULL_ENTRY(clCreateProgramWithBuiltInKernels, create_with_built_ins);
  LULL_ENTRY(clRetainProgram, retain_object<Program, cl_program>);
  LULL_ENTRY(clReleaseProgram, release_object<Program, cl_program>);
  LULL_ENTRY(clGetProgramInfo, get_program_info);
  LULL_ENTRY(clGetProgramBuildInfo, get_build_info);
}

}  // namespace lull::icd
