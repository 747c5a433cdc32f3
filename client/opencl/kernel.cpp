#include "client/opencl/kernel.hpp"

#include "client/opencl/entry.hpp"
#include "client/opencl/sampler.hpp"

namespace lull::icd {
namespace {

using Parameter = remote::ParameterDescription;

// Drivers take more than their CL_DEVICE_MAX_PARAMETER_SIZE.
constexpr std::size_t largest_value = 32 << 10;

// Only the driver knows how a binary or a linked program was compiled.
bool may_allow_uneven_groups(const Build& build, bool has_source) {
  return (!has_source || build.has_option("-cl-std=CL2") || build.has_option("-cl-std=CL3")) &&
         !build.has_option("-cl-uniform-work-group-size");
}

// Without a program if the build has no such kernel.
KernelCode code_in(const Build& build, const Device& device, bool has_source, std::string_view name) {
  if (!build.is_executable()) return {};
  const auto& kernels = build.program->kernels();
  const auto found = std::ranges::find(kernels, name, &remote::KernelDescription::name);
  if (found == kernels.end()) return {};
  const auto index = found - kernels.begin();
  return {
      .program = build.program,
      .index = static_cast<std::size_t>(index),
      .capacity = &build.capacities[index],
      .required_group = fact<Triple>(found->answers, CL_KERNEL_COMPILE_WORK_GROUP_SIZE),
      .takes_uneven_groups =
          device.limits().takes_uneven_groups && may_allow_uneven_groups(build, has_source),
  };
}

// A pointer to const promises nothing, since a kernel may cast that away.
bool may_write(const Parameter& parameter) {
  return fact<cl_uint>(parameter.answers, CL_KERNEL_ARG_ADDRESS_QUALIFIER) !=
             CL_KERNEL_ARG_ADDRESS_CONSTANT &&
         fact<cl_uint>(parameter.answers, CL_KERNEL_ARG_ACCESS_QUALIFIER) != CL_KERNEL_ARG_ACCESS_READ_ONLY;
}

// The value need not be aligned.
template <class H>
H handle_in(cl_uint index, std::size_t size, const void* value) {
  if (size != sizeof(void*))
    refuse(CL_INVALID_ARG_SIZE, "argument {} takes a handle, not {} bytes", index, size);
  H handle = nullptr;
  if (value) std::memcpy(&handle, value, size);
  return handle;
}

}  // namespace

Kernel::Kernel(const Program::Attachment& executable, std::string_view name) : executable_(executable) {
  bool is_missing_somewhere = false;
  for (std::size_t device = 0; device < context().devices().size(); ++device) {
    const KernelCode& code = codes_.emplace_back(
        code_in(executable.on(device), *context().devices()[device], program().source().has_value(), name));
    is_missing_somewhere |= !code.program && executable.on(device).is_executable();
    if (!code.program) continue;
    if (!description_) description_ = &code.description();
    // PoCL does so when there are no options at all, and programs have come to rely on that.
    const Build& build = executable.on(device);
    describes_parameters_ |= !program().source() || !build.options || build.has_option("-cl-kernel-arg-info");
    if (!std::ranges::equal(description_->parameters, code.description().parameters, {}, &Parameter::kind,
                            &Parameter::kind))
      refuse(CL_INVALID_KERNEL_DEFINITION, "{} has different parameters on different devices", name);
  }
  if (!description_) refuse(CL_INVALID_KERNEL_NAME, "the program has no kernel named '{}'", name);
  if (is_missing_somewhere) refuse(CL_INVALID_KERNEL_DEFINITION, "{} is missing on some devices", name);
  for (const Parameter& parameter : description_->parameters)
    arguments_.push_back({.may_write = may_write(parameter)});
}

const Parameter& Kernel::parameter(cl_uint index) const {
  if (index >= arguments_.size())
    refuse(CL_INVALID_ARG_INDEX, "{} has {} parameters, so none has index {}", description_->name,
           arguments_.size(), index);
  return description_->parameters[index];
}

const KernelCode& Kernel::on(std::size_t device, cl_int code) const {
  if (!codes_[device].program)
    refuse(code, "the program has not been built for {}", context().devices()[device]->name());
  return codes_[device];
}

void Kernel::set_argument(cl_uint index, std::size_t size, const void* value) {
  const Parameter& wanted = parameter(index);
  KernelArgument& argument = arguments_[index];
  if (!value && wanted.kind != Parameter::Kind::buffer && wanted.kind != Parameter::Kind::local)
    refuse(CL_INVALID_ARG_VALUE, "argument {} of {} needs a value", index, description_->name);
  switch (wanted.kind) {
    case Parameter::Kind::value:
      if (wanted.size ? size != wanted.size : size == 0 || size > largest_value)
        refuse(CL_INVALID_ARG_SIZE, "argument {} of {} is a {}, which does not have {} bytes", index,
               description_->name, text_fact(wanted.answers, CL_KERNEL_ARG_TYPE_NAME), size);
      argument.value.resize(size);
      std::memcpy(argument.value.data(), value, size);
      break;
    case Parameter::Kind::local:
      if (value) refuse(CL_INVALID_ARG_VALUE, "argument {} is local memory, which takes no value", index);
      if (size == 0) refuse(CL_INVALID_ARG_SIZE, "argument {} is local memory, which needs a size", index);
      argument.local_bytes = size;
      break;
    case Parameter::Kind::buffer:
    case Parameter::Kind::image:
      set_memory(index, handle_in<cl_mem>(index, size, value));
      break;
    case Parameter::Kind::sampler:
      argument.sampler = checked<Sampler>(handle_in<cl_sampler>(index, size, value)).value();
      break;
    case Parameter::Kind::unsupported:
      refuse(CL_INVALID_ARG_VALUE, "argument {} is a pipe or a device queue, which lull does not forward",
             index);
  }
  argument.is_set = true;
}

void Kernel::set_memory(cl_uint index, cl_mem handle) {
  const Parameter& wanted = description_->parameters[index];
  const bool wants_buffer = wanted.kind == Parameter::Kind::buffer;
  Memory* memory = handle || !wants_buffer ? &checked<Memory>(handle) : nullptr;
  if (memory && (&memory->context() != &context() || memory->is_buffer() != wants_buffer))
    refuse(CL_INVALID_MEM_OBJECT, "argument {} takes {} of the kernel's context", index,
           wants_buffer ? "a buffer" : "an image");
  if (memory && !wants_buffer) {
    const auto access = fact<cl_uint>(wanted.answers, CL_KERNEL_ARG_ACCESS_QUALIFIER);
    const cl_mem_flags flags = memory->traits().flags;
    if ((access == CL_KERNEL_ARG_ACCESS_READ_ONLY && (flags & CL_MEM_WRITE_ONLY)) ||
        (access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY && (flags & CL_MEM_READ_ONLY)))
      refuse(CL_INVALID_ARG_VALUE, "the image's flags forbid the access that argument {} declares", index);
  }
  arguments_[index].memory = memory;
  if (memory) arguments_[index].memory_life = memory->life();
}

cl_ulong Kernel::local_bytes() const {
  cl_ulong bytes = 0;
  for (const KernelArgument& argument : arguments_)
    bytes += std::min<cl_ulong>(argument.local_bytes, CL_ULONG_MAX - bytes);
  return bytes;
}

Ref<Kernel> Kernel::clone() const {
  Ref<Kernel> twin = make<Kernel>(executable_, description_->name);
  twin->arguments_ = arguments_;
  return twin;
}

namespace {

cl_kernel create_kernel(cl_program program, const char* name) {
  const Program::Attachment executable(checked<Program>(program));
  if (!name) refuse(CL_INVALID_VALUE, "the kernel's name is null");
  return make<Kernel>(executable, name)->retain();
}

void create_all_kernels(cl_program program, cl_uint room, cl_kernel* handles, cl_uint* count) {
  const Program::Attachment executable(checked<Program>(program));
  std::vector<Ref<Kernel>> kernels;
  for (const remote::KernelDescription& kernel : executable.kernels()) {
    try {
      kernels.push_back(make<Kernel>(executable, kernel.name));
    } catch (const Refusal&) {
      // One that differs between the devices is left out.
    }
  }
  if (handles && room < kernels.size())
    refuse(CL_INVALID_VALUE, "there is room for {} of {} kernels", room, kernels.size());
  for (std::size_t index = 0; handles && index < kernels.size(); ++index)
    handles[index] = kernels[index]->retain();
  if (count) *count = kernels.size();
}

cl_kernel clone_kernel(cl_kernel kernel) { return checked<Kernel>(kernel).clone()->retain(); }

void set_argument(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  checked<Kernel>(kernel).set_argument(index, size, value);
}

void get_kernel_info(cl_kernel handle, cl_kernel_info name, size_t room, void* to, size_t* size) {
  const auto& kernel = checked<Kernel>(handle);
  const Answer answer(room, to, size);
  switch (name) {
    case CL_KERNEL_FUNCTION_NAME:
      return answer.text(kernel.description().name);
    case CL_KERNEL_NUM_ARGS:
      return answer.value<cl_uint>(kernel.arguments().size());
    case CL_KERNEL_REFERENCE_COUNT:
      return answer.value<cl_uint>(kernel.references());
    case CL_KERNEL_CONTEXT:
      return answer.value<cl_context>(&kernel.context());
    case CL_KERNEL_PROGRAM:
      return answer.value<cl_program>(&kernel.program());
    case CL_KERNEL_ATTRIBUTES:
      return answer.text(text_fact(kernel.description().answers, name));
    default:
      refuse_query(name);
  }
}

void get_argument_info(cl_kernel handle, cl_uint index, cl_kernel_arg_info name, size_t room, void* to,
                       size_t* size) {
  const auto& kernel = checked<Kernel>(handle);
  const remote::Answers& answers = kernel.parameter(index).answers;
  if (name >= CL_KERNEL_ARG_ADDRESS_QUALIFIER && name <= CL_KERNEL_ARG_NAME &&
      !(kernel.describes_parameters() && answers.contains(name)))
    refuse(CL_KERNEL_ARG_INFO_NOT_AVAILABLE, "build the program from source with -cl-kernel-arg-info");
  pass_on(answers, name, {room, to, size});
}

void get_work_group_info(cl_kernel handle, cl_device_id device, cl_kernel_work_group_info name, size_t room,
                         void* to, size_t* size) {
  const auto& kernel = checked<Kernel>(handle);
  const std::vector<std::size_t>& devices = kernel.program().devices();
  const std::size_t index = !device && devices.size() == 1 ? devices[0] : kernel.program().index_of(device);
  const KernelCode& code = kernel.on(index, CL_INVALID_DEVICE);
  const Answer answer(room, to, size);
  if (name == CL_KERNEL_LOCAL_MEM_SIZE)
    return answer.value<cl_ulong>(fact<cl_ulong>(code.description().answers, name) + kernel.local_bytes());
  if (name == CL_KERNEL_ATTRIBUTES) refuse_query(name);
  pass_on(code.description().answers, name, answer);
}

}  // namespace

void add_kernel_calls(cl_icd_dispatch& table) {
  LULL_ENTRY(clCreateKernel, create_kernel);
  LULL_ENTRY(clCreateKernelsInProgram, create_all_kernels);
  LULL_ENTRY(clCloneKernel, clone_kernel);
  LULL_ENTRY(clRetainKernel, retain_object<Kernel, cl_kernel>);
  LULL_ENTRY(clReleaseKernel, release_object<Kernel, cl_kernel>);
  LULL_ENTRY(clSetKernelArg, set_argument);
  LULL_ENTRY(clGetKernelInfo, get_kernel_info);
  LULL_ENTRY(clGetKernelArgInfo, get_argument_info);
  LULL_ENTRY(clGetKernelWorkGroupInfo, get_work_group_info);
}

}  // namespace lull::icd
