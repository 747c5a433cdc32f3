// A kernel's required work-group size is the one constant expression that the host can read back. So the
// answer for a type, `size * kinds + kind`, is spelled in the sizes of empty kernels. Each size is one octal
// digit plus one, since a driver may refuse a group that its device cannot run.
#include "daemon/compile/opencl/type_probe.hpp"

#include <array>

#include "daemon/compile/number_types.hpp"

namespace lull::daemon::opencl {
namespace {

constexpr std::array scalars{"char", "uchar", "short", "ushort", "int", "uint",
                             "long", "ulong", "float", "double", "half"};
constexpr std::array lane_counts{"", "2", "3", "4", "8", "16"};

// Kind 0 is a struct, and the built-in types follow.
constexpr std::size_t sampler_kind = scalars.size() * lane_counts.size() + 1;
constexpr std::size_t kinds = sampler_kind + 1;

constexpr int digit_bits = 3;
constexpr int kernel_bits = 3 * digit_bits;
constexpr int answer_bits = 4 * kernel_bits;

std::string name_of_kind(std::size_t kind) {
  if (kind == sampler_kind) return "sampler_t";
  return std::string(scalars[(kind - 1) / lane_counts.size()]) + lane_counts[(kind - 1) % lane_counts.size()];
}

// The extension without which a driver may not know the type.
std::string_view extension_for(std::string_view type) {
  if (type.starts_with("double")) return "cl_khr_fp64";
  return type.starts_with("half") && type != "half" ? "cl_khr_fp16" : "";
}

std::string kind_macro() {
  std::string text;
  std::string sum = "0";
  for (std::size_t kind = 1; kind < kinds; ++kind) {
    const std::string type = name_of_kind(kind);
    const std::string_view extension = extension_for(type);
    const std::string test =
        fmt::format("#define LULL_IS_{0}(T) __builtin_types_compatible_p(T, {0})\n", type);
    text += extension.empty() ? test
                              : fmt::format(
                                    "#ifdef {0}\n#pragma OPENCL EXTENSION {0} : enable\n{1}"
                                    "#else\n#define LULL_IS_{2}(T) 0\n#endif\n",
                                    extension, test, type);
    sum += fmt::format(" + {} * LULL_IS_{}(T)", kind, type);
  }
  return text + fmt::format("#define LULL_KIND(T) ({})\n", sum);
}

std::string kernel_name(std::size_t question, int shift) {
  return fmt::format("lull_probe_{}_{}", question, shift);
}

std::string kernels_for(std::size_t question, std::string_view type) {
  std::string text = fmt::format("enum {{ lull_kind_{} = LULL_KIND({}) }};\n", question, type);
  const auto digit = [&](int shift) {
    return fmt::format("(int)(((ulong)sizeof({}) * {} + lull_kind_{}) >> {} & {}) + 1", type, kinds, question,
                       shift, (1 << digit_bits) - 1);
  };
  for (int shift = 0; shift < answer_bits; shift += kernel_bits)
    text += fmt::format(
        "__kernel __attribute__((reqd_work_group_size({}, {}, {}))) void {}(int lull_unused) {{}}\n",
        digit(shift), digit(shift + digit_bits), digit(shift + 2 * digit_bits), kernel_name(question, shift));
  return text;
}

std::uint64_t read_answer(cl_program program, cl_device_id device, std::size_t question) {
  std::uint64_t answer = 0;
  for (int shift = 0; shift < answer_bits;) {
    const auto kernel = create("read a parameter's type", driver().clCreateKernel, program,
                               kernel_name(question, shift).c_str());
    for (const std::size_t size : info<std::array<std::size_t, 3>>(
             driver().clGetKernelWorkGroupInfo, kernel.get(), device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE)) {
      answer |= std::uint64_t(size - 1) << shift;
      shift += digit_bits;
    }
  }
  return answer;
}

}  // namespace

std::optional<Type> built_in_type(std::string_view name) {
  if (name == "void") return Type{};
  // OpenCL C reserves these, and compilers give them widths of their own.
  if (name.find("long long") != name.npos || name.find("longlong") != name.npos || name.ends_with('1'))
    return std::nullopt;
  std::optional<Type> type = number_type(name);
  if (type && type->lanes == 3) type->size += type->width;
  return type;
}

std::map<std::string, Type> probe_types(const ProgramBuilder& builder, const std::set<std::string>& names) {
  std::map<std::string, Type> types;
  if (names.empty()) return types;
  std::string questions = kind_macro();
  std::size_t question = 0;
  for (const std::string& name : names) questions += kernels_for(question++, name);

  Owned<cl_program> program;
  try {
    program = builder.build(questions).program;
  } catch (const Error& error) {
    if (error.code() == ErrorCode::out_of_memory) throw;
    // One type without a size spoils the build for all.
    if (names.size() > 1)
      for (const std::string& name : names) types.merge(probe_types(builder, {name}));
    return types;
  }

  question = 0;
  for (const std::string& name : names) {
    const std::uint64_t answer = read_answer(program.get(), builder.device(), question++);
    const std::size_t kind = answer % kinds;
    if (kind != sampler_kind)
      types[name] = kind == 0 ? Type::bytes(answer / kinds) : built_in_type(name_of_kind(kind)).value();
  }
  return types;
}

}  // namespace lull::daemon::opencl
