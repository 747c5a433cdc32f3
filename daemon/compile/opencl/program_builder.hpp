#pragma once

#include <string>
#include <vector>

#include "daemon/compile/snapshot.hpp"
#include "daemon/device/opencl/driver.hpp"
#include "proto/descriptor.hpp"

namespace lull::daemon::opencl {

struct BuiltProgram {
  Owned<cl_program> program;
  std::string log;
};

// Hands a snapshot to the driver, in a way that every driver reads alike.
class ProgramBuilder {
 public:
  // `source` must outlive the builder.
  ProgramBuilder(cl_context context, cl_device_id device, const Snapshot& source);

  // Builds the source with `appendix` after it. Throws as `Compiler::compile` does.
  BuiltProgram build(std::string_view appendix = {}) const;

  std::vector<Owned<cl_kernel>> kernels_of(cl_program program) const;
  cl_device_id device() const { return device_; }

 private:
  void add_folder(const std::filesystem::path& folder);
  void add_option(const std::string& option);
  void add_files(const std::vector<SourceFile>& files);
  cl_int run_build(cl_program program, const std::string& options) const;
  std::string log_of(cl_program program) const;

  cl_context context_;
  cl_device_id device_;
  std::string name_;
  std::string text_;
  std::string options_;
  std::vector<Descriptor> open_files_;
  std::vector<std::pair<std::string, std::string>> log_replacements_;
  std::vector<std::pair<std::string, std::string_view>> headers_;  // the driver's name for each, and its text
};

// If `log` shows that NVIDIA's assembler stumbled over a kernel without parameters, takes that out of it and
// returns a program to build in place of `failed`. Otherwise null.
Owned<cl_program> mend_empty_lists(cl_context context, cl_device_id device, cl_program failed,
                                   std::string& log);

std::string image_of(cl_program program);

// Not yet built.
Owned<cl_program> program_from_image(cl_context context, cl_device_id device, std::string_view image);

}  // namespace lull::daemon::opencl
