#include "daemon/device/cuda/fused_function.hpp"

#include <cstring>

#include "daemon/device/cuda/memory.hpp"

namespace lull::daemon::cuda {
namespace {

std::uint32_t threads_in(const Shape& shape) { return shape.block[0] * shape.block[1] * shape.block[2]; }

int resident_blocks(const Function& function, const Shape& shape) {
  int blocks = 0;
  check(current().cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, function.handle,
                                                              int(threads_in(shape)), shape.shared_bytes),
        "query a kernel");
  return blocks;
}

// The usual sizes take no call.
void copy_value(std::byte* to, const void* from, std::size_t bytes) {
  if (bytes == 8) return void(std::memcpy(to, from, 8));
  if (bytes == 4) return void(std::memcpy(to, from, 4));
  std::memcpy(to, from, bytes);
}

}  // namespace

FusedFunction::FusedFunction(CUdevice device, const FusedKernel& fused)
    : offsets_(fused.offsets),
      sizes_(fused.sizes),
      row_bytes_(fused.row_bytes),
      compute_units_(attribute(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)),
      module_(load_module(fused.image)),
      function_(device, module_.get(), fused.symbol),
      table_(fused.rows * row_bytes_) {}

std::size_t FusedFunction::most_jobs(const Launch& launch) {
  if (last_shape_ != launch.shape) last_verdict_ = judge(launch);
  last_shape_ = launch.shape;
  return last_verdict_;
}

std::size_t FusedFunction::judge(const Launch& launch) const {
  const Shape& shape = launch.shape;
  const LaunchLimits& limits = function_.limits;
  if (threads_in(shape) > limits.block_threads || shape.shared_bytes > limits.shared_bytes) return 0;
  // The rewritten kernel may need more registers, which matters once a job fills the chip by itself.
  if (block_count(shape) > compute_units_ &&
      resident_blocks(function_, shape) < resident_blocks(*static_cast<Function*>(launch.kernel), shape))
    return 0;
  return std::min<std::size_t>(table_.size() / row_bytes_, limits.grid[2] / block_count(shape, 2));
}

void FusedFunction::launch(std::span<const Launch* const> jobs, CUstream stream) {
  const std::size_t parameters = offsets_.size();
  const std::size_t row_bytes = row_bytes_;
  std::size_t rows = 0;
  for (const Launch* job : jobs) {
    const std::size_t count = job->repeats + 1;
    for (std::size_t index = 0; index < parameters; ++index) {
      const std::size_t size = sizes_[index];
      std::byte* cell = &table_[rows * row_bytes + offsets_[index]];
      const LaunchArgument* argument = &job->arguments[index];
      for (std::size_t row = 0; row < count; ++row) {
        const LaunchArgument& each = argument[row * parameters];
        const CUdeviceptr address = address_of(each.range);
        each.value ? copy_value(cell + row * row_bytes, each.value, size)
                   : copy_value(cell + row * row_bytes, &address, sizeof address);
      }
    }
    rows += count;
  }
  void* table = table_.data();
  CUDA_KERNEL_NODE_PARAMS launch = launch_parameters(function_.handle, jobs.front()->shape, &table);
  launch.gridDimZ *= rows;
  launch_kernel(launch, stream);
}

}  // namespace lull::daemon::cuda
