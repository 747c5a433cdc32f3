#pragma once

#include <memory>

#include "daemon/device/device.hpp"
#include "daemon/schedule/block_search.hpp"
#include "daemon/schedule/block_sizes.hpp"

namespace lull::daemon {

// A job whose time a search wants to hear.
struct Trial {
  std::shared_ptr<BlockSearch> search;  // null for any other job
  std::size_t size = 0;
};

inline BlockTaste taste_of(const Kernel& kernel, const DeviceTraits& traits) {
  return {traits.uses_host_memory, traits.compute_units, kernel.block_step};
}

// Picks the blocks of a kernel whose results do not depend on them, for jobs that name none. It belongs to
// the engine's thread.
class Tuner {
 public:
  Tuner(const Kernel& kernel, const DeviceTraits& traits)
      : limits_(kernel.limits), taste_(taste_of(kernel, traits)) {}

  // Changes the block of a fitted shape.
  Trial tune(Shape& shape, Duration expected);

 private:
  struct Entry {
    Shape shape;
    int jobs = 0;
    std::vector<BlockSize> blocks;
    std::shared_ptr<BlockSearch> search;
  };

  Entry& entry_for(const Shape& shape);

  LaunchLimits limits_;
  BlockTaste taste_;
  std::vector<Entry> entries_;  // the latest first
};

}  // namespace lull::daemon
