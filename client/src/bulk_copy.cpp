#include "client/src/bulk_copy.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>

#if defined(__x86_64__)
#include <immintrin.h>
#endif

namespace lull::detail {

#if defined(__x86_64__)
namespace {

constexpr std::size_t line = 64;
// One core has only so many misses under way for each stream that the prefetcher follows.
constexpr std::size_t streams = 4;
constexpr std::size_t prefetch_distance = 1024;

__attribute__((target("avx2"))) void stream_lines(std::byte* to, const std::byte* from, std::size_t each) {
  for (std::size_t at = 0; at < each; at += line) {
    for (std::size_t offset = at; offset < streams * each; offset += each) {
      const auto* source = reinterpret_cast<const __m256i*>(from + offset);
      auto* target = reinterpret_cast<__m256i*>(to + offset);
      _mm_prefetch(from + offset + prefetch_distance, _MM_HINT_T1);
      _mm256_stream_si256(target, _mm256_loadu_si256(source));
      _mm256_stream_si256(target + 1, _mm256_loadu_si256(source + 1));
    }
  }
  _mm_sfence();
}

}  // namespace
#endif

void stream_bytes(std::byte* to, const std::byte* from, std::size_t bytes) {
  std::size_t done = 0;
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx2")) {
    const std::size_t head = std::min(-reinterpret_cast<std::uintptr_t>(to) % line, bytes);
    const std::size_t each = (bytes - head) / streams / line * line;
    std::memcpy(to, from, head);
    stream_lines(to + head, from + head, each);
    done = head + streams * each;
  }
#endif
  std::memcpy(to + done, from + done, bytes - done);
}

}  // namespace lull::detail
