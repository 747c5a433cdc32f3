#include <algorithm>
#include <array>
#include <cctype>
#include <cstring>
#include <vector>

#include "client/bench/direct/back_ends.hpp"
#include "client/bench/direct/cuda_api.hpp"

namespace lull::bench::direct {
namespace {

const CudaApi& api() {
  static const CudaApi loaded;
  return loaded;
}

void check(CUresult result, const char* function) {
  if (result == CUDA_SUCCESS) return;
  const char* name = nullptr;
  api().cuGetErrorName(result, &name);
  fail(ErrorCode::internal, "{} failed: {} ({})", function, name ? name : "unknown", int(result));
}

#define LULL_CALL(function, ...) check(api().function(__VA_ARGS__), #function)

CUdevice device_at(int ordinal) {
  CUdevice device = 0;
  LULL_CALL(cuInit, 0);
  LULL_CALL(cuDeviceGet, &device, ordinal);
  return device;
}

CUdeviceptr address_of(Slice slice) { return static_cast<CUdeviceptr>(slice.allocation) + slice.offset; }

// Arguments as CUDA takes them: a pointer to each value.
class Parameters {
 public:
  explicit Parameters(Arguments arguments) {
    std::size_t index = 0;
    for (const Argument& argument : arguments) {
      Value& value = values_.at(index);
      std::visit([&](const auto& given) { store(value, given); }, argument);
      pointers_[index++] = &value;
    }
  }
  Parameters(const Parameters&) = delete;

  void** get() { return pointers_.data(); }

 private:
  using Value = std::array<std::uint64_t, 2>;

  static void store(Value& value, const Slice& slice) { value[0] = address_of(slice); }
  static void store(Value& value, const auto& given) {
    static_assert(sizeof given <= sizeof value);
    std::memcpy(value.data(), &given, sizeof given);
  }

  std::array<Value, 4> values_{};
  std::array<void*, 4> pointers_{};
};

class CudaGraph final : public Graph {
 public:
  CudaGraph(std::span<const Node> nodes, Arguments arguments, Form form)
      : nodes_(nodes.size()), launches_(nodes.size()) {
    Parameters parameters(arguments);
    CUgraph graph = nullptr;  // stays, since an update names its nodes
    LULL_CALL(cuGraphCreate, &graph, 0);
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      CUDA_KERNEL_NODE_PARAMS& launch = launches_[i];
      launch.func = handle_cast<CUfunction>(nodes[i].function);
      launch.gridDimX = nodes[i].grid.blocks;
      launch.blockDimX = nodes[i].grid.threads;
      launch.gridDimY = launch.gridDimZ = launch.blockDimY = launch.blockDimZ = 1;
      launch.kernelParams = parameters.get();
      const CUgraphNode* before = form == Form::chain && i > 0 ? &nodes_[i - 1] : nullptr;
      LULL_CALL(cuGraphAddKernelNode, &nodes_[i], graph, before, before ? 1 : 0, &launch);
    }
    LULL_CALL(cuGraphInstantiateWithFlags, &executable_, graph, 0);
  }

  void set_arguments(std::size_t node, Arguments arguments) override {
    Parameters parameters(arguments);
    launches_[node].kernelParams = parameters.get();
    LULL_CALL(cuGraphExecKernelNodeSetParams, executable_, nodes_[node], &launches_[node]);
  }

  void launch(Stream stream) override {
    LULL_CALL(cuGraphLaunch, executable_, handle_cast<CUstream>(stream));
  }

 private:
  std::vector<CUgraphNode> nodes_;
  std::vector<CUDA_KERNEL_NODE_PARAMS> launches_;
  CUgraphExec executable_ = nullptr;
};

class CudaDriver final : public Driver {
 public:
  CudaDriver(int ordinal, Waiting waiting) : device_(device_at(ordinal)), waiting_(waiting) {
    LULL_CALL(cuDevicePrimaryCtxSetFlags, device_,
              waiting == Waiting::spin ? CU_CTX_SCHED_SPIN : CU_CTX_SCHED_BLOCKING_SYNC);
    LULL_CALL(cuDevicePrimaryCtxRetain, &context_, device_);
    LULL_CALL(cuCtxSetCurrent, context_);
  }
  ~CudaDriver() override { api().cuDevicePrimaryCtxRelease(device_); }

  void adopt_thread() override { LULL_CALL(cuCtxSetCurrent, context_); }

  std::string compile(const std::string& source) override {
    int major = 0;
    int minor = 0;
    LULL_CALL(cuDeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device_);
    LULL_CALL(cuDeviceGetAttribute, &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device_);
    return compile_to_cubin(source, major * 10 + minor);
  }

  Module load(const std::string& binary) override {
    CUmodule module = nullptr;
    LULL_CALL(cuModuleLoadData, &module, binary.data());
    return handle_cast<Module>(module);
  }

  Function function(Module module, const char* name) override {
    CUfunction function = nullptr;
    LULL_CALL(cuModuleGetFunction, &function, handle_cast<CUmodule>(module), name);
    return handle_cast<Function>(function);
  }

  Slice allocate(std::size_t bytes) override {
    CUdeviceptr address = 0;
    LULL_CALL(cuMemAlloc, &address, bytes);
    return {static_cast<Allocation>(address), 0, bytes};
  }

  void release(Slice whole) override { LULL_CALL(cuMemFree, address_of(whole)); }

  void* allocate_pinned(std::size_t bytes) override {
    void* address = nullptr;
    LULL_CALL(cuMemHostAlloc, &address, bytes, 0);
    return address;
  }

  Stream new_stream() override {
    CUstream stream = nullptr;
    LULL_CALL(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
    return handle_cast<Stream>(stream);
  }

  void launch(Stream stream, Function function, Grid grid, Arguments arguments) override {
    Parameters parameters(arguments);
    LULL_CALL(cuLaunchKernel, handle_cast<CUfunction>(function), grid.blocks, 1, 1, grid.threads, 1, 1, 0,
              handle_cast<CUstream>(stream), parameters.get(), nullptr);
  }

  void upload(Stream stream, const void* from, Slice to) override {
    LULL_CALL(cuMemcpyHtoDAsync, address_of(to), from, to.bytes, handle_cast<CUstream>(stream));
  }

  void download(Stream stream, Slice from, void* to) override {
    LULL_CALL(cuMemcpyDtoHAsync, to, address_of(from), from.bytes, handle_cast<CUstream>(stream));
  }

  void finish(Stream stream) override { LULL_CALL(cuStreamSynchronize, handle_cast<CUstream>(stream)); }

  void place(Mark& mark, Stream stream) override {
    auto* event = handle_cast<CUevent>(mark);
    if (!event)
      LULL_CALL(cuEventCreate, &event,
                CU_EVENT_DISABLE_TIMING | (waiting_ == Waiting::spin ? 0 : CU_EVENT_BLOCKING_SYNC));
    mark = handle_cast<Mark>(event);
    LULL_CALL(cuEventRecord, event, handle_cast<CUstream>(stream));
  }

  void wait_for(Mark mark) override {
    if (mark != Mark::none) LULL_CALL(cuEventSynchronize, handle_cast<CUevent>(mark));
  }

  std::unique_ptr<Graph> new_graph(std::span<const Graph::Node> nodes, Arguments arguments,
                                   Graph::Form form) override {
    return std::make_unique<CudaGraph>(nodes, arguments, form);
  }

 private:
  CUdevice device_;
  Waiting waiting_;
  CUcontext context_ = nullptr;
};

}  // namespace

std::optional<int> find_cuda_device(const std::string& uuid) {
  std::string wanted = uuid;
  std::erase_if(wanted, [](unsigned char letter) { return std::isxdigit(letter) == 0; });
  int count = 0;
  LULL_CALL(cuInit, 0);
  LULL_CALL(cuDeviceGetCount, &count);
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    CUuuid found{};
    LULL_CALL(cuDeviceGetUuid, &found, device_at(ordinal));
    std::string digits;
    for (const char byte : found.bytes) digits += fmt::format("{:02x}", static_cast<unsigned char>(byte));
    if (count == 1 || digits == wanted) return ordinal;
  }
  return std::nullopt;
}

std::unique_ptr<Driver> open_cuda(int ordinal, Waiting waiting) {
  return std::make_unique<CudaDriver>(ordinal, waiting);
}

}  // namespace lull::bench::direct
