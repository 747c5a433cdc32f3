#pragma once

#include <algorithm>
#include <cstring>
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

  // Whether the next record is a launch like `model` in all but its arguments.
  bool repeats(const LaunchRecord& model) const {
    return model.header.size <= unread_bytes() && is_like(layout_.at(position_), model);
  }

  // Reads up to `most` of those, while `take` accepts them. It gets each where it lies, and must read nothing
  // twice.
  template <class Take>
  std::size_t read_repeats(const LaunchRecord& model, std::size_t most, Take take) {
    const std::size_t size = model.header.size;
    most = std::min(most, std::min(unread_bytes(), ring_capacity) / size);
    RingReader ahead = *this;
    std::size_t count = 0;
    for (; count < most; ++count, ahead.position_ += size) {
      ahead.prefetch();
      const std::byte* record = ahead.layout_.at(ahead.position_);
      if (!is_like(record, model) || !take(record)) break;
    }
    position_ = ahead.position_;
    return count;
  }

 private:
  static bool is_like(const std::byte* record, const LaunchRecord& model) {
    constexpr std::size_t key_at = offsetof(RecordHeader, key.arguments);
    constexpr std::size_t after_key = key_at + sizeof model.header.key.arguments;
    const auto* same = reinterpret_cast<const std::byte*>(&model);
    return std::memcmp(record, same, key_at) == 0 &&
           std::memcmp(record + after_key, same + after_key, sizeof model - after_key) == 0;
  }

  // The client's core holds these lines.
  void prefetch() const {
    constexpr std::size_t ahead = 2048;
    if (unread_bytes() < ahead + 128) return;
    __builtin_prefetch(layout_.at(position_ + ahead));
    __builtin_prefetch(layout_.at(position_ + ahead) + 64);
  }

  RingLayout& layout_;
  std::uint64_t position_;
  std::uint64_t written_;
};

}  // namespace lull
