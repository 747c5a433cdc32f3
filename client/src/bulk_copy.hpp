#pragma once

#include <cstddef>

namespace lull::detail {

// Like memcpy, for data that this core will not read again: it goes around the cache.
void stream_bytes(std::byte* to, const std::byte* from, std::size_t bytes);

}  // namespace lull::detail
