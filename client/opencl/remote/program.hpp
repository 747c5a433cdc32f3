#pragma once

#include <optional>
#include <string_view>

#include "client/opencl/remote/device.hpp"

namespace lull::remote {

struct ParameterDescription {
  // `buffer` is a global or constant pointer, and `unsupported` a pipe or a device queue.
  enum class Kind : std::uint8_t { value, buffer, local, image, sampler, unsupported };

  Kind kind = Kind::value;
  std::size_t size = 0;  // the only one that the driver takes for a value; 0 if it takes any
  Answers answers;       // of clGetKernelArgInfo, whatever the options were
};

struct KernelDescription {
  std::string name;
  std::vector<ParameterDescription> parameters;
  // CL_KERNEL_ATTRIBUTES, and those of clGetKernelWorkGroupInfo before any argument is set.
  Answers answers;
};

struct Header {
  std::string name;
  std::string text;
};

class Program;

struct Built {
  cl_int status = CL_SUCCESS;  // the driver's, such as CL_BUILD_PROGRAM_FAILURE or CL_INVALID_BUILD_OPTIONS
  std::string log;
  std::shared_ptr<const Program> program;  // null after a failure
};

// An executable, a compiled object or a library, in one device's worker.
class Program {
 public:
  // These block while the driver works, and throw only if the worker is lost. Options are the user's own, and
  // paths in them start from the current directory.
  static Built build(const Device& device, std::string_view source, std::string_view options);
  static Built compile(const Device& device, std::string_view source, std::string_view options,
                       std::span<const Header> headers);
  static Built link(const Device& device, std::span<const Program* const> inputs, std::string_view options);
  // clBuildProgram of a binary, which gives an executable.
  static Built build_binary(const Device& device, std::string_view binary, std::string_view options);
  // A binary as it is, as an input for `link`.
  static Built load_binary(const Device& device, std::string_view binary);

  // Nothing unless `binary` is whole, and came from `Program::binary` on a device like this one.
  static std::optional<cl_program_binary_type> type_of(const DeviceDescription& device,
                                                       std::string_view binary);

  struct State;
  explicit Program(std::unique_ptr<State> state);
  ~Program();

  cl_program_binary_type type() const;
  // Of an executable, in the driver's order.
  const std::vector<KernelDescription>& kernels() const;
  // The first call blocks, on PoCL for some 50 ms a kernel.
  const std::string& binary() const;

  const State& state() const { return *state_; }

 private:
  std::unique_ptr<State> state_;
};

}  // namespace lull::remote
