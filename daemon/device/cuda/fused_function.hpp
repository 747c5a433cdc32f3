#pragma once

#include "daemon/device/cuda/program.hpp"

namespace lull::daemon::cuda {

class FusedFunction final : public Fusion {
 public:
  // Stalls the context, as its destruction does.
  FusedFunction(CUdevice device, const FusedKernel& fused);

  std::size_t most_jobs(const Launch& launch) override;
  void launch(std::span<const Launch* const> jobs, CUstream stream);

 private:
  std::size_t judge(const Launch& launch) const;

  const std::vector<std::uint32_t> offsets_;
  const std::vector<std::uint32_t> sizes_;
  const std::size_t row_bytes_;
  const std::uint32_t compute_units_;
  Owned<CUmodule> module_;
  Function function_;
  std::vector<std::byte> table_;
  std::optional<Shape> last_shape_;
  std::size_t last_verdict_ = 0;
};

}  // namespace lull::daemon::cuda
