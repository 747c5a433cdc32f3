#include "daemon/device/cuda/program.hpp"

#include <algorithm>
#include <array>
#include <cstdio>

namespace lull::daemon::cuda {
namespace {

// Large enough to hide latency, small enough to spread over the chip and to leave few threads idle at the
// edge.
constexpr std::uint32_t usual_block_threads = 256;

int function_attribute(CUfunction function, CUfunction_attribute which) {
  int value = 0;
  check(current().cuFuncGetAttribute(&value, which, function), "query a kernel");
  return value;
}

// The driver enforces .reqntid but cannot be asked for it.
std::array<std::uint32_t, 3> required_block(std::string_view ptx, const std::string& symbol) {
  const std::size_t entry = ptx.find(".entry " + symbol + "(");
  if (entry == ptx.npos) return {};
  const std::string head(ptx.substr(entry, ptx.find('{', entry) - entry));
  const std::size_t directive = head.find(".reqntid");
  if (directive == head.npos) return {};
  std::array<std::uint32_t, 3> block{1, 1, 1};
  std::sscanf(&head[directive], ".reqntid %u , %u , %u", block.data(), &block[1], &block[2]);
  return block;
}

LaunchLimits limits_of(CUdevice device, CUfunction function) {
  const auto limit = [&](CUdevice_attribute which) { return std::uint32_t(attribute(device, which)); };
  const std::uint32_t threads = function_attribute(function, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  return {.block_threads = threads,
          .block = {limit(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X), limit(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y),
                    limit(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)},
          .grid = {limit(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X), limit(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y),
                   limit(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)},
          .preferred_threads = std::min(threads, usual_block_threads),
          .shared_bytes = limit(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN) -
                          function_attribute(function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)};
}

class Module final : public Program {
 public:
  Module(CUdevice device, const Binary& binary)
      : module_(load_module(binary.image)), functions_(binary.kernels.size()) {
    const bool may_require_blocks = binary.ptx.find(".reqntid") != std::string::npos;
    for (std::size_t index = 0; index < functions_.size(); ++index) {
      Function& function = functions_[index];
      function.signature = &binary.kernels[index];
      function.handle = find_function(module_.get(), function.signature->symbol);
      function.limits = limits_of(device, function.handle);
      if (may_require_blocks)
        function.limits.required_block = required_block(binary.ptx, function.signature->symbol);
      // Without this, launches stop at 48 KiB.
      check(current().cuFuncSetAttribute(function.handle, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                         int(function.limits.shared_bytes)),
            "allow a kernel its shared memory");
    }
  }

  Kernel& kernel(std::size_t index) override { return functions_[index]; }

 private:
  Owned<CUmodule> module_;
  std::vector<Function> functions_;
};

}  // namespace

std::string assemble(const std::string& ptx) {
  std::array<char, 16384> log{};
  std::array options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  std::array<void*, 2> values{log.data(), reinterpret_cast<void*>(log.size() - 1)};
  CUlinkState state = nullptr;
  check(current().cuLinkCreate(options.size(), options.data(), values.data(), &state),
        "start the PTX compiler");
  const Owned<CUlinkState> linker(state);

  void* image = nullptr;
  std::size_t size = 0;
  CUresult status = current().cuLinkAddData(state, CU_JIT_INPUT_PTX, const_cast<char*>(ptx.c_str()),
                                            ptx.size() + 1, "ptx", 0, nullptr, nullptr);
  if (status == CUDA_SUCCESS) status = current().cuLinkComplete(state, &image, &size);
  if (status == CUDA_ERROR_UNSUPPORTED_PTX_VERSION)
    fail(ErrorCode::compile_failed, "{}\nThe PTX is newer than the driver, which supports CUDA {}.",
         log.data(), driver_version());
  if (status != CUDA_SUCCESS && log.front()) fail(ErrorCode::compile_failed, "{}", log.data());
  check(status, "compile PTX");
  return {static_cast<const char*>(image), size};
}

Owned<CUmodule> load_module(const std::string& image) {
  CUmodule module = nullptr;
  const CUresult status = current().cuModuleLoadData(&module, image.c_str());
  if (status == CUDA_ERROR_INVALID_IMAGE || status == CUDA_ERROR_NO_BINARY_FOR_GPU ||
      status == CUDA_ERROR_INVALID_SOURCE)
    fail(ErrorCode::compile_failed,
         "the driver refuses the compiled program: it is damaged, is for another chip, or needs a newer "
         "driver "
         "(this one supports CUDA {}; lull was built with CUDA {}.{})",
         driver_version(), CUDA_VERSION / 1000, CUDA_VERSION % 1000 / 10);
  check(status, "load the program");
  return Owned<CUmodule>(module);
}

CUfunction find_function(CUmodule module, const std::string& symbol) {
  CUfunction function = nullptr;
  check(current().cuModuleGetFunction(&function, module, symbol.c_str()), "find kernel " + symbol);
  return function;
}

std::unique_ptr<Program> load_program(CUdevice device, const Binary& binary) {
  return std::make_unique<Module>(device, binary);
}

}  // namespace lull::daemon::cuda
