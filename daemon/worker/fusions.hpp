#pragma once

#include <functional>
#include <map>

#include "daemon/device/device.hpp"

namespace lull::daemon {

// The fused kernels of one binary, which all clients that loaded it share. Each is built in the background
// once enough of its jobs have piled up. It belongs to the engine's thread.
class Fusions : public std::enable_shared_from_this<Fusions> {
 public:
  // A launch costs 5 us with the first table and 10 us with the second, however few rows are in use. The
  // driver's queue holds some 400 launches of the first.
  static constexpr std::uint32_t usual_table = 8 << 10;
  static constexpr std::uint32_t large_table = 32 << 10;

  struct Variant {
    const Signature* signature;
    std::uint32_t grid_z;  // its jobs' count of blocks along z
    std::uint32_t table_bytes;

    // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 takes the implied 0 for a pointer
    auto operator<=>(const Variant&) const = default;
  };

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

  Fusion* find(Variant variant, std::size_t waiting, std::size_t worth_building);

  std::function<void(std::weak_ptr<Fusions>, Variant)> build_;
  std::map<Variant, Entry> entries_;
};

}  // namespace lull::daemon
