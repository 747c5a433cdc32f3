#pragma once

#include <span>

#include "proto/ring.hpp"

namespace lull {

// The worker's end of a ring. Whatever the client writes there, this either yields a record of a sound size
// or throws `protocol`.
class RingReader {
 public:
  explicit RingReader(RingLayout& layout, std::uint64_t position = 0)
      : layout_(layout), position_(position), written_(position) {}

  // Takes note of how far the client has written. Records beyond that stay unseen until the next look.
  void look() { written_ = layout_.header.written; }

  std::uint64_t position() const { return position_; }
  std::uint64_t unread_bytes() const { return written_ - position_; }

  // Copies the next record to `to`, which has room for the largest, and returns the copy.
  std::span<const std::byte> read(std::byte* to);

 private:
  RingLayout& layout_;
  std::uint64_t position_;
  std::uint64_t written_;
};

}  // namespace lull
