#include "tests/compile/compilers.hpp"

#include <array>

#include "daemon/compile/cuda/cuda_compiler.hpp"
#include "daemon/device/opencl/platforms.hpp"
#include "proto/files.hpp"
#include "proto/limits.hpp"

namespace lull::test {
namespace {

using namespace daemon::opencl;

std::string spelled(Type type) {
  constexpr std::array scalars{"bytes", "bool", "int", "uint", "float", "integer", "untyped"};
  std::string text = scalars[int(type.scalar)];
  if (type.scalar == Scalar::opaque) return fmt::format("{} {}", type.size, text);
  text += std::to_string(type.width * 8);
  if (type.lanes > 1) text += fmt::format("x{}", type.lanes);
  if (type.size != type.width * type.lanes) text += fmt::format(" in {}", type.size);
  return text;
}

}  // namespace

void PrintTo(const Toolchain& toolchain, std::ostream* stream) { *stream << toolchain.label; }

const std::vector<Toolchain>& opencl_toolchains() {
  // Never destroyed, since drivers do not expect calls while the process exits.
  static const auto& toolchains = *[] {
    auto* found = new std::vector<Toolchain>;
    for (cl_device_id device : all_devices()) {
      cl_context context =
          create("make a context", driver().clCreateContext, nullptr, 1, &device, nullptr, nullptr).release();
      found->push_back({device_info<std::string>(device, CL_DEVICE_NAME), Language::opencl,
                        daemon::make_opencl_compiler(context, device), context, device});
    }
    return found;
  }();
  return toolchains;
}

std::vector<Toolchain> all_toolchains() {
  std::vector<Toolchain> toolchains = opencl_toolchains();
#if LULL_HAS_CUDA
  toolchains.push_back(cuda_toolchain());
#endif
  return toolchains;
}

#if LULL_HAS_CUDA
Toolchain cuda_toolchain(int compute_capability) {
  const auto assemble = [=](const std::string& ptx) {
    const Scratch scratch;
    scratch.write("in.ptx", ptx);
    const std::string command = fmt::format(
        "cd '{}' && PATH=$PATH:$CUDA_HOME/bin:/usr/local/cuda/bin ptxas -arch=sm_{} in.ptx -o out 2>log",
        scratch.path().native(), compute_capability);
    if (std::system(command.c_str()) != 0)
      throw Error(ErrorCode::compile_failed, read_file(scratch.path() / "log", max_source_bytes));
    return read_file(scratch.path() / "out", max_source_bytes);
  };
  return {"NVRTC", Language::cuda, daemon::make_cuda_compiler(compute_capability, assemble)};
}
#endif

std::vector<std::string> parameters_of(const Signature& kernel) {
  constexpr std::array kinds{"", "pointer to ", "local ", "pointer or ", "unsupported "};
  std::vector<std::string> lines;
  for (const Parameter& parameter : kernel.parameters)
    lines.push_back(fmt::format("{}: {}{}{}", parameter.name, kinds[int(parameter.kind)],
                                parameter.read_only ? "const " : "", spelled(parameter.type)));
  return lines;
}

std::vector<std::string> kernel_names(const daemon::Binary& binary) {
  std::vector<std::string> names;
  for (const Signature& kernel : binary.kernels) names.push_back(kernel.name);
  return names;
}

}  // namespace lull::test
