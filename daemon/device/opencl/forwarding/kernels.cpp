#include "daemon/device/opencl/forwarding/kernels.hpp"

#include <algorithm>

#include "daemon/device/opencl/forwarding/answers.hpp"

namespace lull::daemon::opencl {
namespace {

using Description = wire::cl::Kernel;

ArgumentKind kind_of(cl_kernel kernel, cl_uint index) {
  const auto query = driver().clGetKernelArgInfo;
  const auto type = info<std::string>(query, kernel, index, CL_KERNEL_ARG_TYPE_NAME);
  constexpr cl_kernel_arg_type_qualifier pipe = 1 << 3;
  if (type == "queue_t" ||
      info<cl_kernel_arg_type_qualifier>(query, kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER) & pipe)
    return ArgumentKind::unsupported;
  if (type == "sampler_t") return ArgumentKind::sampler;
  if (info<cl_uint>(query, kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER) != CL_KERNEL_ARG_ACCESS_NONE)
    return ArgumentKind::image;
  const auto space = info<cl_uint>(query, kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER);
  if (space == CL_KERNEL_ARG_ADDRESS_LOCAL) return ArgumentKind::local;
  if (space != CL_KERNEL_ARG_ADDRESS_PRIVATE) return ArgumentKind::buffer;
  // A typedef hides a sampler's name.
  cl_sampler none = nullptr;
  const bool is_sampler =
      driver().clSetKernelArg(kernel, index, sizeof(cl_sampler), &none) == CL_INVALID_SAMPLER;
  return is_sampler ? ArgumentKind::sampler : ArgumentKind::value;
}

// Trying sizes is far quicker than compiling a probe, and gives the driver's own verdict. 0 if it takes any.
std::uint32_t size_of_value(cl_kernel kernel, cl_uint index) {
  static constexpr std::array<std::byte, 8192> zeros{};
  const auto takes = [&](std::size_t size) {
    return driver().clSetKernelArg(kernel, index, size, zeros.data()) == CL_SUCCESS;
  };
  for (std::uint32_t size = 1; size < zeros.size() / 2; ++size) {
    if (!takes(size)) continue;
    // PoCL also takes a vector of three without its padding.
    if (size % 3 == 0 && takes(size / 3 * 4)) return size / 3 * 4;
    return takes(size + 1) ? 0 : size;
  }
  return 0;
}

void read_parameters(cl_kernel kernel, Description& description) {
  const auto count = info<cl_uint>(driver().clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS);
  for (cl_uint index = 0; index < count; ++index) {
    Description::Parameter& parameter = *description.add_parameters();
    const ArgumentKind kind = kind_of(kernel, index);
    parameter.set_kind(std::uint32_t(kind));
    if (kind == ArgumentKind::value) parameter.set_size(size_of_value(kernel, index));
    add_answers(*parameter.mutable_answers(), CL_KERNEL_ARG_ADDRESS_QUALIFIER, CL_KERNEL_ARG_NAME,
                driver().clGetKernelArgInfo, kernel, index);
  }
}

Description describe(const Context& context, cl_kernel kernel, const wire::cl::Program& formerly) {
  Description description;
  description.set_name(info<std::string>(driver().clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME));
  Answers& answers = *description.mutable_answers();
  add_answers(answers, CL_KERNEL_ATTRIBUTES, CL_KERNEL_ATTRIBUTES, driver().clGetKernelInfo, kernel);
  add_answers(answers, CL_KERNEL_WORK_GROUP_SIZE, CL_KERNEL_PRIVATE_MEM_SIZE,
              driver().clGetKernelWorkGroupInfo, kernel, context.device);
  const auto known = std::ranges::find(formerly.kernels(), description.name(), &Description::name);
  if (known == formerly.kernels().end())
    read_parameters(kernel, description);
  else
    *description.mutable_parameters() = known->parameters();
  return description;
}

}  // namespace

std::vector<Function> make_kernels(const Context& context, cl_program executable,
                                   const wire::cl::Program& formerly, wire::cl::Program& program) {
  const auto handles =
      list<cl_kernel>("list a program's kernels", driver().clCreateKernelsInProgram, executable);
  std::vector<Function> functions(handles.size());
  for (std::size_t index = 0; index < handles.size(); ++index) functions[index].handle.reset(handles[index]);
  for (Function& function : functions) {
    const Description& description = *program.add_kernels() =
        describe(context, function.handle.get(), formerly);
    for (const Description::Parameter& parameter : description.parameters())
      function.takes.push_back(ArgumentKind(parameter.kind()));
    function.may_print = program.may_print();
  }
  return functions;
}

}  // namespace lull::daemon::opencl
