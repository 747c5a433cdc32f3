// Shares of a card. They have the memory, modules and events of the primary context, but only some of its
// multiprocessors. The toolkit and the driver must both be for CUDA 12.5 or later.
#pragma once

#include "daemon/device/cuda/driver.hpp"
#include "daemon/schedule/parts.hpp"

namespace lull::wire {
class Device;
}

namespace lull::daemon::cuda {

// Says into what parts the card can be split, if at all.
void describe_parts(CUdevice device, wire::Device& description);

// It must outlive its streams.
class GreenContext {
 public:
  virtual ~GreenContext() = default;

  virtual Owned<CUstream> new_stream() = 0;
};

// Any thread may call it. While one exists for these parts, it is the answer.
std::shared_ptr<GreenContext> green_context(CUdevice device, Parts parts);

}  // namespace lull::daemon::cuda
