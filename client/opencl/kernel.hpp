#pragma once

#include "client/opencl/memory.hpp"
#include "client/opencl/program.hpp"

namespace lull::icd {

struct KernelArgument {
  bool is_set = false;
  bool may_write = false;
  std::vector<std::byte> value;
  Memory* memory = nullptr;
  std::weak_ptr<const void> memory_life;
  std::size_t local_bytes = 0;
  remote::Sampler sampler;
};

// What a kernel is on one device, with the facts that every launch is checked against.
struct KernelCode {
  std::shared_ptr<const remote::Program> program;
  std::size_t index = 0;
  Capacity* capacity = nullptr;  // lives as long as the kernel
  Triple required_group{};
  bool takes_uneven_groups = false;

  const remote::KernelDescription& description() const { return program->kernels()[index]; }
};

// As in the specification, setting a kernel's arguments is not safe beside any other use of that kernel.
class Kernel : public Object<Kernel, _cl_kernel, Kind::kernel, CL_INVALID_KERNEL> {
 public:
  Kernel(const Program::Attachment& executable, std::string_view name);

  Program& program() const { return executable_.program(); }
  Context& context() const { return program().context(); }
  const remote::KernelDescription& description() const { return *description_; }
  const remote::ParameterDescription& parameter(cl_uint index) const;
  bool describes_parameters() const { return describes_parameters_; }
  const KernelCode& on(std::size_t device, cl_int code = CL_INVALID_PROGRAM_EXECUTABLE) const;

  const std::vector<KernelArgument>& arguments() const { return arguments_; }
  void set_argument(cl_uint index, std::size_t size, const void* value);
  // That its arguments ask for.
  cl_ulong local_bytes() const;

  Ref<Kernel> clone() const;

 private:
  void set_memory(cl_uint index, cl_mem handle);

  const Program::Attachment executable_;
  const remote::KernelDescription* description_ = nullptr;
  bool describes_parameters_ = false;
  std::vector<KernelCode> codes_;
  std::vector<KernelArgument> arguments_;
};

}  // namespace lull::icd
