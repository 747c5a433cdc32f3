#include "daemon/device/cuda/program.hpp"

#include <algorithm>
#include <array>
#include <cstdio>

#include "daemon/compile/cuda/cubin.hpp"
#include "daemon/compile/cuda/nvrtc.hpp"
#include "daemon/compile/cuda/spills.hpp"
#include "proto/lull.pb.h"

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

// With room for `remarks`, the assembler also tells what each function needs.
std::string run_assembler(const std::string& ptx, std::string* remarks) {
  std::array<char, 16384> log{};
  std::vector options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  std::vector<void*> values{log.data(), reinterpret_cast<void*>(log.size() - 1)};
  if (remarks) {
    options.insert(options.end(),
                   {CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, CU_JIT_LOG_VERBOSE});
    values.insert(values.end(),
                  {remarks->data(), reinterpret_cast<void*>(remarks->size()), reinterpret_cast<void*>(1)});
  }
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

class Module final : public Program {
 public:
  Module(CUdevice device, const Binary& binary, std::function<void(CUmodule)> before_unloading)
      : keeps_state_(cubin_keeps_state(binary.image)),
        module_(load_module(binary.image)),
        before_unloading_(std::move(before_unloading)) {
    const bool may_require_blocks = binary.ptx.find(".reqntid") != std::string::npos;
    for (const Signature& signature : binary.kernels) {
      Function& function = functions_.emplace_back(device, module_.get(), signature.symbol);
      function.signature = &signature;
      if (may_require_blocks) function.limits.required_block = required_block(binary.ptx, signature.symbol);
      // A graph's node cannot be turned into one that has clusters.
      function.chains = !function_attribute(function.handle, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH);
    }
  }

  ~Module() override { before_unloading_(module_.get()); }

  Kernel& kernel(std::size_t index) override { return functions_[index]; }
  bool keeps_state() const override { return keeps_state_; }

 private:
  const bool keeps_state_;
  Owned<CUmodule> module_;
  std::function<void(CUmodule)> before_unloading_;
  std::vector<Function> functions_;
};

}  // namespace

Function::Function(CUdevice device, CUmodule module, const std::string& symbol)
    : device(device), module(module) {
  check(current().cuModuleGetFunction(&handle, module, symbol.c_str()), "find kernel " + symbol);
  limits = limits_of(device, handle);
  // Without this, launches stop at 48 KiB.
  check(current().cuFuncSetAttribute(handle, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                     int(limits.shared_bytes)),
        "allow a kernel its shared memory");
}

void Function::measure(const Binary& binary, wire::Inspection& inspection) const {
  inspection.set_registers(function_attribute(handle, CU_FUNC_ATTRIBUTE_NUM_REGS));
  inspection.set_private_bytes(function_attribute(handle, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES));
  inspection.set_shared_bytes(function_attribute(handle, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES));
  const int threads = int(inspection.suggested_block());
  if (int blocks = 0; !current().cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, handle, threads, 0))
    inspection.set_occupancy(double(blocks * threads) /
                             attribute(device, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR));

  // Spills go to local memory. What part of it they are, only the assembler tells.
  if (inspection.private_bytes() == 0) return inspection.set_spill_bytes(0);
  if (binary.ptx.empty()) return;
  std::string remarks(1 << 20, '\0');
  try {
    run_assembler(binary.ptx, &remarks);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::compile_failed) throw;
  }
  // Given other options, the assembler may have made another kernel than ours.
  const std::optional<Spills> spills = read_spills(remarks, signature->symbol);
  if (spills && spills->registers == inspection.registers()) inspection.set_spill_bytes(spills->stored_bytes);
}

CUDA_KERNEL_NODE_PARAMS launch_parameters(CUfunction function, const Shape& shape, void** values) {
  return {.func = function,
          .gridDimX = unsigned(block_count(shape, 0)),
          .gridDimY = unsigned(block_count(shape, 1)),
          .gridDimZ = unsigned(block_count(shape, 2)),
          .blockDimX = shape.block[0],
          .blockDimY = shape.block[1],
          .blockDimZ = shape.block[2],
          .sharedMemBytes = unsigned(shape.shared_bytes),
          .kernelParams = values};
}

void launch_kernel(const CUDA_KERNEL_NODE_PARAMS& parameters, CUstream stream) {
  check(
      current().cuLaunchKernel(parameters.func, parameters.gridDimX, parameters.gridDimY, parameters.gridDimZ,
                               parameters.blockDimX, parameters.blockDimY, parameters.blockDimZ,
                               parameters.sharedMemBytes, stream, parameters.kernelParams, nullptr),
      "launch the kernel");
}

std::string assemble(const std::string& ptx) { return run_assembler(ptx, nullptr); }

Owned<CUmodule> load_module(const std::string& image) {
  CUmodule module = nullptr;
  const CUresult status = current().cuModuleLoadData(&module, image.c_str());
  if (status == CUDA_ERROR_INVALID_IMAGE || status == CUDA_ERROR_NO_BINARY_FOR_GPU ||
      status == CUDA_ERROR_INVALID_SOURCE)
    fail(ErrorCode::compile_failed,
         "the driver refuses the compiled program: it is damaged, is for another chip, or needs a newer "
         "driver (this one supports CUDA {}, and the toolkit is CUDA {})",
         driver_version(), toolkit_version());
  check(status, "load the program");
  return Owned<CUmodule>(module);
}

std::unique_ptr<Program> load_program(CUdevice device, const Binary& binary,
                                      std::function<void(CUmodule)> before_unloading) {
  return std::make_unique<Module>(device, binary, std::move(before_unloading));
}

}  // namespace lull::daemon::cuda
