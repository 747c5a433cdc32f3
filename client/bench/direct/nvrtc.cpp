#include <nvrtc.h>

#include "client/bench/direct/cuda_api.hpp"

namespace lull::bench::direct {
namespace {

SharedLibrary load_nvrtc() {
  const std::string name = fmt::format("libnvrtc.so.{}", CUDA_VERSION / 1000);
  try {
    return SharedLibrary(name);
  } catch (const Error&) {
    // NVRTC asks for its companion by name alone, which works outside the loader's path once that is loaded.
    const SharedLibrary companion(fmt::format(LULL_CUDA_LIBRARY_DIR "/libnvrtc-builtins.so.{}.{}",
                                              CUDA_VERSION / 1000, CUDA_VERSION % 1000 / 10));
    return SharedLibrary(LULL_CUDA_LIBRARY_DIR "/" + name);
  }
}

struct Nvrtc {
  SharedLibrary library = load_nvrtc();

  LULL_DRIVER_FUNCTION(nvrtcCompileProgram);
  LULL_DRIVER_FUNCTION(nvrtcCreateProgram);
  LULL_DRIVER_FUNCTION(nvrtcDestroyProgram);
  LULL_DRIVER_FUNCTION(nvrtcGetCUBIN);
  LULL_DRIVER_FUNCTION(nvrtcGetCUBINSize);
  LULL_DRIVER_FUNCTION(nvrtcGetErrorString);
  LULL_DRIVER_FUNCTION(nvrtcGetProgramLog);
  LULL_DRIVER_FUNCTION(nvrtcGetProgramLogSize);
};

}  // namespace

std::string compile_to_cubin(const std::string& source, int chip) {
  const Nvrtc nvrtc;
  nvrtcProgram program = nullptr;
  const auto check = [&](nvrtcResult result) {
    if (result != NVRTC_SUCCESS) fail(ErrorCode::internal, "NVRTC: {}", nvrtc.nvrtcGetErrorString(result));
  };
  const auto fetch = [&](auto get_size, auto get) {
    std::size_t size = 0;
    check(get_size(program, &size));
    std::string bytes(size, '\0');
    check(get(program, bytes.data()));
    return bytes;
  };

  check(nvrtc.nvrtcCreateProgram(&program, source.c_str(), "kernels.cu", 0, nullptr, nullptr));
  const std::string architecture = fmt::format("-arch=sm_{}", chip);
  const char* option = architecture.c_str();
  if (nvrtc.nvrtcCompileProgram(program, 1, &option) != NVRTC_SUCCESS)
    fail(ErrorCode::compile_failed, "NVRTC: {}",
         fetch(nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog));
  std::string cubin = fetch(nvrtc.nvrtcGetCUBINSize, nvrtc.nvrtcGetCUBIN);
  check(nvrtc.nvrtcDestroyProgram(&program));
  return cubin;
}

}  // namespace lull::bench::direct
