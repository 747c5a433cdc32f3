// Past any of these, a request is refused.
#pragma once

#include <cstddef>
#include <cstdint>

namespace lull {

inline constexpr std::uint32_t protocol_version = 1;

inline constexpr std::size_t max_frame_bytes = std::size_t(1) << 30;
inline constexpr std::size_t max_source_bytes = std::size_t(256) << 20;
inline constexpr std::size_t max_hello_bytes = 64 << 10;

// For each client.
inline constexpr std::uint32_t max_queues = 4096;
inline constexpr std::uint32_t max_programs = 65535;
inline constexpr std::uint32_t max_regions = (1 << 20) - 1;

// By default, the host memory that one client may share with workers. It is pinned, so nothing else limits
// it.
std::uint64_t max_host_bytes();

}  // namespace lull
