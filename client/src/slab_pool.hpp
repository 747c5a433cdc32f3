#pragma once

#include <algorithm>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "client/src/free_ranges.hpp"
#include "proto/records.hpp"
#include "proto/shared_memory.hpp"

namespace lull::detail {

class Session;
class SlabPool;

// Enough for every type, and for OpenCL's sub-buffers.
inline constexpr std::uint64_t block_alignment = 512;

constexpr std::uint64_t round_up(std::uint64_t value, std::uint64_t step) {
  return (value + step - 1) / step * step;
}

// One region in the workers' eyes.
struct Slab {
  bool is_known_to(const Session& session) const {
    return std::ranges::find(known_to, &session) != known_to.end();
  }

  RegionId id{};
  std::uint64_t size = 0;
  std::optional<SharedMemory> host;
  std::vector<Session*> known_to;
  std::mutex introducing;            // held while a worker is told of it
  std::uint64_t untouched_from = 0;  // it is still zero from here on
};

// A part of a slab, which goes back to its pool when destroyed.
struct Block {
  Block(SlabPool& pool, Slab& slab, std::uint64_t offset, std::uint64_t size);
  Block(const Block&) = delete;
  ~Block();

  Place place(std::uint64_t start, std::uint64_t bytes) const { return {slab.id, offset + start, bytes}; }
  std::byte* host_address() const { return slab.host ? slab.host->data() + offset : nullptr; }

  SlabPool& pool;
  Slab& slab;
  const std::uint64_t offset;
  const std::uint64_t size;
  const bool is_untouched;
};

// Cuts blocks from slabs, so that most allocations need no word with the worker. The client's lock guards it
// and its blocks.
class SlabPool {
 public:
  // A `smallest_slab` of 0 gives each block a slab to itself. `on_release` gets a slab that is going away.
  SlabPool(std::uint64_t smallest_slab, std::function<void(Slab&)> on_release)
      : smallest_slab_(smallest_slab), on_release_(std::move(on_release)) {}

  std::uint64_t total_bytes() const { return total_bytes_; }

  // Null if no slab has room. Then add one, of `slab_size_for(bytes)` or at least `block_size_for(bytes)`.
  std::shared_ptr<Block> take(std::uint64_t bytes);
  std::uint64_t block_size_for(std::uint64_t bytes) const;
  std::uint64_t slab_size_for(std::uint64_t bytes) const;
  void add(std::unique_ptr<Slab> slab);

  // Releases unused slabs, oldest first, until they hold at most `bytes`.
  void trim(std::uint64_t bytes);

 private:
  friend struct Block;
  void give_back(const Block& block);
  std::uint64_t largest_shared_slab() const;

  const std::uint64_t smallest_slab_;
  std::function<void(Slab&)> on_release_;
  std::unordered_map<RegionId, std::unique_ptr<Slab>> slabs_;
  FreeRanges free_;
  std::list<Slab*> unused_;
  std::unordered_map<Slab*, std::list<Slab*>::iterator> unused_entries_;
  std::uint64_t unused_bytes_ = 0;
  std::uint64_t total_bytes_ = 0;
};

}  // namespace lull::detail
