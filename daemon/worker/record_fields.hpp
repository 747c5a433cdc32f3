#pragma once

#include <cstring>
#include <span>

#include "proto/fail.hpp"

namespace lull::daemon {

[[noreturn]] inline void malformed(std::string_view reason) {
  fail(ErrorCode::protocol, "malformed ring record: {}", reason);
}

template <class T>
T read_at(std::span<const std::byte> record, std::size_t offset = 0) {
  if (offset + sizeof(T) > record.size()) malformed("it is too short for its kind");
  T value;
  std::memcpy(static_cast<void*>(&value), record.data() + offset, sizeof value);
  return value;
}

}  // namespace lull::daemon
