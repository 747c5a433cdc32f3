#include "client/src/allocation.hpp"

#include <cstring>

namespace lull::detail {

void abandon(std::shared_ptr<void> thing) {
  struct Abandoned {
    std::shared_ptr<void> thing;
    Abandoned* earlier;
  };
  static std::atomic<Abandoned*> latest = nullptr;
  auto* entry = new Abandoned{std::move(thing)};
  entry->earlier = latest.exchange(entry);
}

Allocation::Allocation(std::shared_ptr<Core> core, Session* home, std::uint64_t bytes)
    : core(std::move(core)),
      bytes(bytes),
      is_host_array(!home),
      home(home),
      block(this->core->allocate(home, bytes)) {}

Allocation::~Allocation() {
  if (core->is_inherited()) {
    abandon(std::move(block));
    return;
  }
  const Lock lock(core->mutex());
  drop_block();
}

void Allocation::drop_block() {
  for (const Use& use : uses.all()) use.position.lane->hold(use.position.sequence, block);
  uses = {};
  block = nullptr;
}

void Allocation::zero() {
  if (block->is_untouched) return;
  needs_zeroing = !block->slab.host;
  if (block->slab.host) std::memset(block->host_address(), 0, bytes);
}

void Allocation::wait_for_conflicts(std::uint64_t offset, std::uint64_t length, bool writes) const {
  core->throw_if_inherited();
  std::vector<Position> conflicts;
  Lock lock(core->mutex());
  if (home) home->link().throw_if_lost();
  uses.for_each_conflict(offset, offset + length, writes, [&](Position position) {
    if (!position.lane->session().link().is_lost()) conflicts.push_back(position);
  });
  lock.unlock();
  for (const Position& position : conflicts) {
    position.lane->wait(position.sequence);
    position.lane->session().throw_unreported();
  }
}

void Span::throw_if_damaged() const {
  Damage& damage = allocation->core->damage();
  if (damage.empty()) return;
  if (allocation->needs_zeroing) damage.clear(allocation->block->place(0, allocation->bytes));
  damage.check(place(), allocation->is_host_array);
}

void Span::check() const {
  if (!allocation->core->has_lost_a_worker()) return;
  const Lock lock(allocation->core->mutex());
  throw_if_damaged();
}

}  // namespace lull::detail
