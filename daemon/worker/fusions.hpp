#pragma once

#include <functional>
#include <map>

#include "daemon/device/device.hpp"

namespace lull::daemon {

// The fused kernels of one binary, which all clients that loaded it share. Each is built in the background
// once enough of its jobs have piled up. It belongs to the engine's thread.
class Fusions : public std::enable_shared_from_this<Fusions> {
 public:
  // A kernel, and its jobs' count of blocks along z.
  using Variant = std::pair<const Signature*, std::uint32_t>;

  // `build` returns at once, and sees to it that `add` is called unless the kernel cannot be fused.
  explicit Fusions(std::function<void(std::weak_ptr<Fusions>, Variant)> build) : build_(std::move(build)) {}

  // Null while there is none. `waiting` is how many jobs could have used it.
  Fusion* find(const Launch& launch, std::size_t waiting);

  void add(Variant variant, std::unique_ptr<Fusion> fusion) { entries_[variant].fusion = std::move(fusion); }
  // For one that the driver would not launch.
  void withdraw(const Launch& launch);

 private:
  struct Entry {
    std::size_t missed = 0;
    bool is_withdrawn = false;
    std::unique_ptr<Fusion> fusion;
  };

  std::function<void(std::weak_ptr<Fusions>, Variant)> build_;
  std::map<Variant, Entry> entries_;
};

}  // namespace lull::daemon
