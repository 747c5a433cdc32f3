// What a client holds in a worker.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "daemon/worker/fusions.hpp"
#include "daemon/worker/tuner.hpp"
#include "proto/launch_record.hpp"
#include "proto/ring.hpp"
#include "proto/shared_memory.hpp"

namespace lull::daemon {

// Runs a task when its last copy is gone. Each resource has one as its first member, so as to tell others
// that it has really been freed.
using Receipt = std::shared_ptr<void>;

inline Receipt make_receipt(std::function<void()> task) {
  return {nullptr, [task = std::move(task)](void*) { task(); }};
}

struct Region {
  Receipt receipt;
  std::shared_ptr<void> pages;  // of host memory, or the region that an image lies in
  std::unique_ptr<Memory> memory;
};

struct LoadedKernel {
  KernelLayout layout;
  Kernel* kernel;
  std::unique_ptr<Tuner> tuner;  // null if it keeps one block size
  // Most jobs have the shape of the one before.
  std::optional<Shape> last_shape;
  Shape last_fitted;
};

struct LoadedProgram {
  Receipt receipt;
  std::shared_ptr<const Binary> binary;  // null if a `Forwarder` made it, which leaves `kernels` empty too
  std::unique_ptr<Program> program;
  std::shared_ptr<Fusions> fusions;  // null if the device does not fuse
  std::vector<LoadedKernel> kernels;
};

struct QueueResources {
  Receipt receipt;
  SharedMemory ring;
  std::unique_ptr<Stream> stream;
  std::vector<std::unique_ptr<Stream>> side_streams;
};

// Indexed by the client's ids.
template <class Id, class Pointer>
class Table {
 public:
  auto* find(Id id) const {
    return std::size_t(id) < entries_.size() ? entries_[std::size_t(id)].get() : nullptr;
  }

  Pointer share(Id id) const { return find(id) ? entries_[std::size_t(id)] : nullptr; }

  // Returns what was there.
  Pointer exchange(Id id, Pointer entry) {
    if (std::size_t(id) >= entries_.size()) entries_.resize(std::size_t(id) + 1);
    return std::exchange(entries_[std::size_t(id)], std::move(entry));
  }

 private:
  std::vector<Pointer> entries_;
};

}  // namespace lull::daemon
