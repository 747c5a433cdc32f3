#pragma once

#include "client/src/queue_state.hpp"

namespace lull::detail {

// Moves bytes between ordinary memory and a device through pinned memory, in pieces. Each thread copies one
// piece while the bus carries its other.
class Staging {
 public:
  explicit Staging(const Span& on_device);

  void upload(const std::byte* from);
  void download(std::byte* to);

 private:
  static constexpr std::size_t most_slots = 2 * Copiers::most_threads;

  Span on_device(std::size_t piece) const;
  Span slot(std::size_t piece);
  // Of the last piece that was in this one's slot.
  void await_slot(std::size_t piece) const;
  void copy(std::byte* to, const std::byte* from, std::uint64_t bytes) const;

  // Calls `handle` for each piece. A slot is always the same thread's.
  template <class Handle>
  void for_each_piece(Handle handle);

  const Span on_device_;
  const std::size_t threads_;
  const std::uint64_t piece_bytes_;
  const std::size_t pieces_;
  const std::size_t slots_;
  Allocation pinned_;
  QueueState queue_;
  std::array<Ticket, most_slots> under_way_{};
};

}  // namespace lull::detail
