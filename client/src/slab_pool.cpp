#include "client/src/slab_pool.hpp"

#include <algorithm>
#include <bit>

namespace lull::detail {
namespace {

constexpr std::uint64_t usual_shared_slab = 64 << 20;
// Pinning and mapping are slow, so this much is kept for the next allocation.
constexpr std::uint64_t most_unused_bytes = 512 << 20;
// Slabs lie this far apart in the pool's own addresses, so their ranges never join.
constexpr int offset_bits = 44;

std::uint64_t start_of(const Slab& slab) { return std::uint64_t(slab.id) << offset_bits; }

}  // namespace

Block::Block(SlabPool& pool, Slab& slab, std::uint64_t offset, std::uint64_t size)
    : pool(pool), slab(slab), offset(offset), size(size), is_untouched(offset >= slab.untouched_from) {
  slab.untouched_from = std::max(slab.untouched_from, offset + size);
}

Block::~Block() { pool.give_back(*this); }

// Each slab holds a descriptor, and most programs may have only 1,024. This way 100 GiB take some 130.
std::uint64_t SlabPool::largest_shared_slab() const {
  return std::max(usual_shared_slab, std::bit_floor(total_bytes_ / 16));
}

std::uint64_t SlabPool::block_size_for(std::uint64_t bytes) const {
  // A slab to itself fits again only if sizes repeat, so those are rounded by up to 1/16.
  const std::uint64_t step = smallest_slab_ ? 0 : std::min(std::bit_floor(bytes) / 16, usual_shared_slab);
  return round_up(std::max<std::uint64_t>(bytes, 1), std::max(step, block_alignment));
}

std::uint64_t SlabPool::slab_size_for(std::uint64_t bytes) const {
  if (!smallest_slab_) return block_size_for(bytes);
  // Doubling keeps both the number of slabs and the waste small.
  return round_up(std::max(block_size_for(bytes), std::min(total_bytes_, largest_shared_slab())),
                  smallest_slab_);
}

std::shared_ptr<Block> SlabPool::take(std::uint64_t bytes) {
  const std::uint64_t size = block_size_for(bytes);
  // A small block must not keep a huge slab from being released.
  const auto start =
      free_.take(size, smallest_slab_ ? std::max(2 * size, largest_shared_slab()) + smallest_slab_ : size);
  if (!start) return nullptr;
  Slab& slab = *slabs_.at(RegionId(*start >> offset_bits));
  if (const auto entry = unused_entries_.extract(&slab)) {
    unused_.erase(entry.mapped());
    unused_bytes_ -= slab.size;
  }
  return std::make_shared<Block>(*this, slab, *start - start_of(slab), size);
}

void SlabPool::add(std::unique_ptr<Slab> slab) {
  free_.add(start_of(*slab), slab->size);
  total_bytes_ += slab->size;
  unused_bytes_ += slab->size;
  unused_entries_[slab.get()] = unused_.insert(unused_.end(), slab.get());
  const RegionId id = slab->id;
  slabs_[id] = std::move(slab);
}

void SlabPool::give_back(const Block& block) {
  Slab& slab = block.slab;
  if (free_.add(start_of(slab) + block.offset, block.size) < slab.size) return;
  // One that is too large to keep goes first, and spares the others.
  unused_entries_[&slab] =
      unused_.insert(slab.size > most_unused_bytes ? unused_.begin() : unused_.end(), &slab);
  unused_bytes_ += slab.size;
  trim(most_unused_bytes);
}

void SlabPool::trim(std::uint64_t bytes) {
  while (unused_bytes_ > bytes) {
    Slab& slab = *unused_.front();
    unused_.pop_front();
    unused_entries_.erase(&slab);
    unused_bytes_ -= slab.size;
    total_bytes_ -= slab.size;
    free_.remove(start_of(slab));
    on_release_(slab);
    slabs_.erase(RegionId(slab.id));
  }
}

}  // namespace lull::detail
