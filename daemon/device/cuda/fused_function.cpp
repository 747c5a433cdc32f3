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
  std::byte* row = table_.data();
  for (const Launch* job : jobs) {
    for (std::size_t index = 0; index < offsets_.size(); ++index) {
      const LaunchArgument& argument = job->arguments[index];
      const CUdeviceptr address = address_of(argument.range);
      copy_value(row + offsets_[index], argument.value ? argument.value : &address, sizes_[index]);
    }
    row += row_bytes_;
  }
  void* table = table_.data();
  CUDA_KERNEL_NODE_PARAMS parameters = launch_parameters(function_.handle, jobs.front()->shape, &table);
  parameters.gridDimZ *= jobs.size();
  launch_kernel(parameters, stream);
}

}  // namespace lull::daemon::cuda
