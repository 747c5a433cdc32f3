#pragma once

#include <array>
#include <filesystem>
#include <lull/argument.hpp>
#include <lull/options.hpp>
#include <lull/shape.hpp>
#include <lull/status.hpp>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lull {

namespace detail {
struct LoadedProgram;
struct LoadedKernel;
}  // namespace detail

struct CompileOptions {
  Language language = Language::detect;
  // For the compiler, such as "-DN=4" and "-Iinclude". Paths are relative to the current directory.
  std::vector<std::string> options;
  // What error messages call a source that is given as text.
  std::string name;
};

// What a kernel needs of its device. A figure that the driver does not tell is empty.
struct Inspection {
  std::optional<std::uint64_t> registers;      // of each work-item
  std::optional<std::uint64_t> spill_bytes;    // stored for lack of registers
  std::optional<std::uint64_t> private_bytes;  // of each work-item; CUDA calls it local memory
  std::optional<std::uint64_t> shared_bytes;   // of each block; OpenCL calls it local memory
  std::optional<double> occupancy;             // 0 to 1, in blocks of the suggested size
  std::uint32_t suggested_block = 0;           // work-items
  std::string why_not_fused;                   // empty if its jobs can share a launch
  std::string why_not_tuned;                   // empty if lull may change its block size from job to job
};

class LULL_API Kernel {
 public:
  const Signature& signature() const;
  const DeviceInfo& device() const;
  // It may take as long as a compile.
  Inspection inspect() const;
  // Empty, unless the shape forces tiny work-groups.
  std::string warning_for(const Shape& shape) const;

  // Runs one job and waits for it. Arrays of any kind go in, and come back unless they or their parameters
  // are const. A wrong count, size or type is refused by parameter name before anything runs.
  template <class... Arguments>
  void operator()(const Shape& shape, Arguments&&... arguments) const {
    run(shape, std::array<Argument, sizeof...(Arguments)>{Argument(arguments)...});
  }
  void run(const Shape& shape, std::span<const Argument> arguments) const;

 private:
  friend struct detail::Access;
  Kernel() = default;

  std::shared_ptr<const detail::LoadedKernel> loaded_;
};

// Compiled and loaded on one device. Its kernels keep it loaded.
class LULL_API Program {
 public:
  Kernel kernel(std::string_view name) const;
  // The only kernel; an error that lists the names if there are several.
  Kernel kernel() const;
  std::vector<Kernel> kernels() const;

  // The compiler's warnings.
  const std::string& log() const;

 private:
  friend struct detail::Access;
  Program() = default;

  std::shared_ptr<const detail::LoadedProgram> loaded_;
};

}  // namespace lull
