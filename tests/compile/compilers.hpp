// The real compilers of this machine, and a fixture that gives them a folder of sources.
#pragma once

#include <gmock/gmock.h>

#include "daemon/compile/opencl/opencl_compiler.hpp"
#include "daemon/compile/program_cache.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/scratch.hpp"

namespace lull::test {

struct Toolchain {
  std::string label;
  Language language;
  std::shared_ptr<const daemon::Compiler> compiler;
  cl_context context = nullptr;
  cl_device_id device = nullptr;
};

void PrintTo(const Toolchain& toolchain, std::ostream* stream);

// One for each OpenCL device.
const std::vector<Toolchain>& opencl_toolchains();

// Those, and NVRTC if lull is built with CUDA.
std::vector<Toolchain> all_toolchains();

// Assembles PTX with the toolkit's ptxas, so it needs no GPU.
Toolchain cuda_toolchain(int compute_capability = 90);

// Each parameter on one line, such as "x: pointer to const float32". Types are spelled
// here, so that a test sees their true sizes.
std::vector<std::string> parameters_of(const Signature& kernel);

std::vector<std::string> kernel_names(const daemon::Binary& binary);

class Compiling : public testing::Test {
 protected:
  Source source(Language language, std::string text, std::vector<std::string> options = {}) const {
    return {std::move(text), language, "my code/main", folder_.path(), std::move(options)};
  }

  daemon::Binary compile_with(const Toolchain& toolchain, const Source& source) const {
    return *daemon::ProgramCache(*toolchain.compiler, cache_folder()).get(source);
  }

  std::filesystem::path write(const std::string& name, std::string_view content) const {
    return folder_.write(name, content);
  }
  const std::filesystem::path& folder() const { return folder_.path(); }
  std::filesystem::path cache_folder() const { return folder() / "cache"; }

 private:
  Scratch folder_;
};

class WithToolchain : public Compiling, public testing::WithParamInterface<Toolchain> {
 protected:
  daemon::Binary compile(std::string text, std::vector<std::string> options = {}) const {
    return compile_with(GetParam(), source(GetParam().language, std::move(text), std::move(options)));
  }
};

}  // namespace lull::test
