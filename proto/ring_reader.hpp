#pragma once

#include <span>

#include "proto/ring.hpp"

namespace lull {

// The worker's end of a ring. Whatever the client writes there, this either yields a record of a sound size
// or throws `protocol`.
class RingReader {
 public:
  explicit RingReader(RingLayout& layout) : layout_(layout) {}

  // Takes note of how far the client has written. Records beyond that stay unseen until the next look.
  void look() { written_ = layout_.header.written; }

  std::uint64_t unread_bytes() const { return written_ - position_; }

  // Copies the next record to `to`, which has room for the largest, and returns the copy.
  std::span<const std::byte> read(std::byte* to);

  // Lets the client write over what has been read.
  void release() { layout_.header.consumed.store(position_, std::memory_order_release); }

 private:
  RingLayout& layout_;
  std::uint64_t position_ = 0;
  std::uint64_t written_ = 0;
};

}  // namespace lull
