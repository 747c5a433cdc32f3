#include "daemon/device/opencl/program.hpp"

#include "daemon/compile/opencl/opencl_compiler.hpp"
#include "daemon/device/opencl/platforms.hpp"
#include "proto/lull.pb.h"

namespace lull::daemon::opencl {
namespace {

std::array<std::uint32_t, 3> narrowed(const Sizes& sizes) {
  return {std::uint32_t(sizes[0]), std::uint32_t(sizes[1]), std::uint32_t(sizes[2])};
}

LaunchLimits limits_of(cl_device_id device, cl_kernel kernel) {
  const auto query = driver().clGetKernelWorkGroupInfo;
  const auto local_bytes = device_info<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE);
  return {.exact_items = true,
          .block_threads = std::uint32_t(info<std::size_t>(query, kernel, device, CL_KERNEL_WORK_GROUP_SIZE)),
          .block = narrowed(device_info<Sizes>(device, CL_DEVICE_MAX_WORK_ITEM_SIZES)),
          .grid = {UINT32_MAX, UINT32_MAX, UINT32_MAX},
          .required_block = narrowed(info<Sizes>(query, kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE)),
          .shared_bytes = local_bytes - std::min(local_bytes, info<cl_ulong>(query, kernel, device,
                                                                             CL_KERNEL_LOCAL_MEM_SIZE))};
}

class BuiltProgram final : public Program {
 public:
  BuiltProgram(const Context& context, const Binary& binary)
      : program_(load_opencl_binary(context.handle.get(), context.device, binary)),
        functions_(binary.kernels.size()) {
    for (std::size_t index = 0; index < functions_.size(); ++index) {
      Function& function = functions_[index];
      function.signature = &binary.kernels[index];
      function.handle = create("load a kernel", driver().clCreateKernel, program_.get(),
                               function.signature->symbol.c_str());
      function.limits = limits_of(context.device, function.handle.get());
      function.device = context.device;
      const auto step = info<std::size_t>(driver().clGetKernelWorkGroupInfo, function.handle.get(),
                                          context.device, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE);
      function.block_step = std::max<std::uint32_t>(step, 1);
    }
  }

  Kernel& kernel(std::size_t index) override { return functions_[index]; }

 private:
  Owned<cl_program> program_;
  std::vector<Function> functions_;
};

}  // namespace

void Function::measure(const Binary& /*binary*/, wire::Inspection& inspection) const {
  // Asking the kernel again would count the `local` arguments of its last job too.
  inspection.set_shared_bytes(device_info<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE) - limits.shared_bytes);
  // PoCL gives one answer for every kernel.
  if (!is_cpu(device))
    inspection.set_private_bytes(
        info<cl_ulong>(driver().clGetKernelWorkGroupInfo, handle.get(), device, CL_KERNEL_PRIVATE_MEM_SIZE));
}

std::unique_ptr<Program> load_program(const Context& context, const Binary& binary) {
  return std::make_unique<BuiltProgram>(context, binary);
}

}  // namespace lull::daemon::opencl
