#pragma once

#include "client/src/core.hpp"
#include "client/src/uses.hpp"

namespace lull::detail {

// Keeps it for ever. A forked child that freed what it inherited would release its parent's memory.
void abandon(std::shared_ptr<void> thing);

// What a buffer or host array and its slices share. The client's lock guards all that is not const.
class Allocation {
 public:
  // A host array if `home` is null. Its content is undefined until `zero` is called.
  Allocation(std::shared_ptr<Core> core, Session* home, std::uint64_t bytes);
  Allocation(const Allocation&) = delete;
  ~Allocation();

  // Only before anybody else has it.
  void zero();

  // Whether a record for `session` can name it as it is.
  bool is_reachable_from(const Session& session) const {
    return (is_host_array || home == &session) && block->slab.is_known_to(session);
  }

  // Must not have the lock. Waits for the jobs that this access conflicts with.
  void wait_for_conflicts(std::uint64_t offset, std::uint64_t length, bool writes) const;

  // Lets go of the block once the jobs that use it have ended.
  void drop_block();

  const std::shared_ptr<Core> core;
  const std::uint64_t bytes;
  const bool is_host_array;

  Session* home;
  std::shared_ptr<Block> block;
  Uses uses;
  bool needs_zeroing = false;   // the first record that touches it sees to that
  bool has_met_kernel = false;  // until then, a buffer may move to the other back end
};

// Some bytes of an allocation, which the caller keeps alive.
struct Span {
  Allocation* allocation = nullptr;
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;

  std::uint64_t end() const { return offset + bytes; }
  Span part(std::uint64_t start, std::uint64_t length) const { return {allocation, offset + start, length}; }
  // These need the lock, unless it is a host array.
  Place place() const { return allocation->block->place(offset, bytes); }
  std::byte* host_address() const { return allocation->block->host_address() + offset; }

  // These two always need it.
  void throw_if_damaged() const;
  void note_overwritten() const { allocation->core->damage().clear(place()); }
  // This takes it.
  void check() const;
};

}  // namespace lull::detail
