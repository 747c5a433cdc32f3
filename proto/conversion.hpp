// Whether a value or an array suits a parameter.
#pragma once

#include <cstddef>
#include <cstdint>
#include <lull/signature.hpp>
#include <optional>
#include <string>

namespace lull {

// Both return what is wrong, if anything.

// Writes the value at `data` to `out` as a `wanted`. Numbers are converted lane by lane, and never become a
// struct. Structs and raw bytes are copied if the size is right.
std::optional<std::string> convert_value(Type given, const void* data, Type wanted, std::byte* out);

// `offset` is where the array starts in memory that is aligned for every type.
std::optional<std::string> check_array(Type given, std::uint64_t offset, std::uint64_t bytes, Type wanted);

}  // namespace lull
