#include "proto/ring_reader.hpp"

#include <cstring>

#include "proto/fail.hpp"

namespace lull {

std::span<const std::byte> RingReader::read(std::byte* to) {
  if (unread_bytes() > ring_capacity)
    fail(ErrorCode::protocol, "malformed ring: its write position is out of range");
  const std::byte* from = layout_.at(position_);
  prefetch();
  std::uint32_t size = 0;
  std::memcpy(to, from, sizeof size);
  std::memcpy(&size, to, sizeof size);
  if (size < sizeof(RecordHeader) || size > max_record_bytes || size > unread_bytes() ||
      size % record_alignment)
    fail(ErrorCode::protocol, "malformed ring record: it cannot be {} bytes long", size);
  std::memcpy(to + sizeof size, from + sizeof size, size - sizeof size);
  position_ += size;
  return {to, size};
}

}  // namespace lull
