#pragma once

#include "daemon/device/forwarder.hpp"
#include "daemon/device/opencl/program.hpp"

namespace lull::daemon::opencl {

// A program as the driver made it from the user's own source and options. Nothing is probed, and its binary
// is not asked for, so making it costs what it would cost the user's program.
class ForwardedProgram final : public Program {
 public:
  // As `Forwarder::make_program`.
  static std::unique_ptr<ForwardedProgram> make(const Context& context, const wire::cl::MakeProgram& request,
                                                std::span<const std::shared_ptr<Program>> inputs,
                                                wire::cl::Reply& reply);
  // Throws if `program` is of another kind.
  static const ForwardedProgram& from(const Program& program);

  Kernel& kernel(std::size_t index) override { return functions.at(index); }
  Kernel* forwarded_kernel(std::size_t index) override {
    return index < functions.size() ? &functions[index] : nullptr;
  }

  Owned<cl_program> handle;
  std::vector<Function> functions;
  bool may_print = false;
};

}  // namespace lull::daemon::opencl
