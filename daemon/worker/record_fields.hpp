#pragma once

#include <array>
#include <bit>
#include <cstring>
#include <span>

#include "proto/fail.hpp"

namespace lull::daemon {

[[noreturn]] inline void malformed(std::string_view reason) {
  fail(ErrorCode::protocol, "malformed ring record: {}", reason);
}

// From memory that the client may be changing: what is checked must be what is used.
template <class T>
T read_once(const std::byte* address) {
  std::array<std::uint64_t, sizeof(T) / sizeof(std::uint64_t)> words{};
  const auto* word = reinterpret_cast<const volatile std::uint64_t*>(address);
  for (std::uint64_t& copy : words) copy = *word++;
  return std::bit_cast<T>(words);
}

template <class T>
T read_at(std::span<const std::byte> record, std::size_t offset = 0) {
  if (offset + sizeof(T) > record.size()) malformed("it is too short for its kind");
  T value;
  std::memcpy(static_cast<void*>(&value), record.data() + offset, sizeof value);
  return value;
}

}  // namespace lull::daemon
