#include "daemon/compile/opencl/signatures.hpp"

#include "daemon/compile/opencl/type_probe.hpp"

namespace lull::daemon::opencl {
namespace {

using Kind = Parameter::Kind;

std::string_view without_prefix(std::string_view text, std::string_view prefix) {
  return text.substr(text.starts_with(prefix) ? prefix.size() : 0);
}

// "float" for "const float*", and for "__global float[4]*".
std::string element_name(std::string_view type) {
  for (const char* qualifier :
       {"const ", "constant ", "local ", "const ", "volatile ", "__global ", "__constant ", "__local "})
    type = without_prefix(type, qualifier);
  type = type.substr(0, type.find_first_of("*["));
  return std::string(type.substr(0, type.find_last_not_of(' ') + 1));
}

// Leaves `type` for later.
Parameter read_parameter(cl_kernel kernel, cl_uint index) {
  const auto query = driver().clGetKernelArgInfo;
  const auto space =
      info<cl_kernel_arg_address_qualifier>(query, kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER);
  const auto access =
      info<cl_kernel_arg_access_qualifier>(query, kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER);
  const auto qualifiers =
      info<cl_kernel_arg_type_qualifier>(query, kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER);
  Parameter parameter{.name = info<std::string>(query, kernel, index, CL_KERNEL_ARG_NAME),
                      .type_name = info<std::string>(query, kernel, index, CL_KERNEL_ARG_TYPE_NAME)};

  // Only images and pipes have an access qualifier.
  if (access != CL_KERNEL_ARG_ACCESS_NONE || parameter.type_name == "sampler_t" ||
      parameter.type_name == "queue_t") {
    parameter.kind = Kind::unsupported;
  } else if (space == CL_KERNEL_ARG_ADDRESS_LOCAL) {
    parameter.kind = Kind::local;
    parameter.type_name.insert(0, "local ");
  } else if (space != CL_KERNEL_ARG_ADDRESS_PRIVATE) {
    const bool is_constant = space == CL_KERNEL_ARG_ADDRESS_CONSTANT;
    parameter.kind = Kind::pointer;
    parameter.read_only = is_constant || (qualifiers & CL_KERNEL_ARG_TYPE_CONST);
    if (parameter.read_only) parameter.type_name.insert(0, is_constant ? "constant " : "const ");
  }
  return parameter;
}

void fill_in_types(const ProgramBuilder& builder, std::vector<Signature>& signatures) {
  std::vector<Parameter*> unresolved;
  std::set<std::string> own_names;
  for (Signature& signature : signatures) {
    for (Parameter& parameter : signature.parameters) {
      if (parameter.kind == Kind::unsupported) continue;
      const std::string name = element_name(parameter.type_name);
      if (const std::optional<Type> type = built_in_type(name)) {
        parameter.type = *type;
      } else {
        unresolved.push_back(&parameter);
        own_names.insert(name);
      }
    }
  }

  const std::map<std::string, Type> own_types = probe_types(builder, own_names);
  for (Parameter* parameter : unresolved) {
    if (const auto found = own_types.find(element_name(parameter->type_name)); found != own_types.end())
      parameter->type = found->second;
    else if (parameter->kind == Kind::value)
      parameter->kind = Kind::unsupported;
  }
}

}  // namespace

std::vector<Signature> read_signatures(const ProgramBuilder& builder, cl_program program) {
  std::vector<Signature> signatures;
  for (const Owned<cl_kernel>& kernel : builder.kernels_of(program)) {
    Signature& signature = signatures.emplace_back();
    signature.symbol = info<std::string>(driver().clGetKernelInfo, kernel.get(), CL_KERNEL_FUNCTION_NAME);
    // PoCL renames the built-in functions by macro, and with them a kernel called `step` or `dot`.
    signature.name = without_prefix(signature.symbol, "_cl_");
    const auto count = info<cl_uint>(driver().clGetKernelInfo, kernel.get(), CL_KERNEL_NUM_ARGS);
    for (cl_uint i = 0; i < count; ++i) signature.parameters.push_back(read_parameter(kernel.get(), i));
  }
  fill_in_types(builder, signatures);
  return signatures;
}

}  // namespace lull::daemon::opencl
