#include "daemon/compile/opencl/opencl_compiler.hpp"

#include "daemon/compile/opencl/block_ties.hpp"
#include "daemon/compile/opencl/signatures.hpp"
#include "daemon/compile/tuning_option.hpp"

namespace lull::daemon {
namespace {

using namespace opencl;

std::string identity_of(cl_device_id device) {
  const auto about_device = [&](cl_device_info what) {
    return info<std::string>(driver().clGetDeviceInfo, device, what);
  };
  auto* platform = info<cl_platform_id>(driver().clGetDeviceInfo, device, CL_DEVICE_PLATFORM);
  return fmt::format(
      "{}\n{}\n{}\n{}", info<std::string>(driver().clGetPlatformInfo, platform, CL_PLATFORM_VERSION),
      about_device(CL_DEVICE_NAME), about_device(CL_DEVICE_VERSION), about_device(CL_DRIVER_VERSION));
}

class OpenclCompiler : public Compiler {
 public:
  OpenclCompiler(cl_context context, cl_device_id device) : context_(context), device_(device) {}

  std::string identity(Language) const override { return identity_of(device_); }

  Binary compile(const Snapshot& source) const override {
    const ProgramBuilder builder(context_, device_, source);
    const BuiltProgram built = builder.build();
    Binary binary{.kernels = read_signatures(builder, built.program.get()), .log = built.log};
    // Asking costs PoCL 50 ms for each kernel, but it loads its binary over ten times faster than it finds a
    // source in its own cache, and kernels run as fast.
    if (!binary.kernels.empty()) binary.image = image_of(built.program.get());
    note_block_ties(binary, source, [&] { return find_block_ties(source, binary.kernels); });
    return binary;
  }

 private:
  cl_context context_;
  cl_device_id device_;
};

}  // namespace

std::unique_ptr<Compiler> make_opencl_compiler(cl_context context, cl_device_id device) {
  return std::make_unique<OpenclCompiler>(context, device);
}

Owned<cl_program> load_opencl_binary(cl_context context, cl_device_id device, const Binary& binary) {
  auto program = program_from_image(context, device, binary.image);
  check(driver().clBuildProgram(program.get(), 1, &device, "", nullptr, nullptr), "load a compiled program");
  return program;
}

}  // namespace lull::daemon
