#include "daemon/compile/hash.hpp"

#include <fmt/core.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace lull::daemon {

Hash& Hash::add(std::string_view part) {
  const XXH128_hash_t of_part = XXH3_128bits(part.data(), part.size());
  const std::array<std::uint64_t, 4> link{value_[0], value_[1], of_part.high64, of_part.low64};
  const XXH128_hash_t chained = XXH3_128bits(link.data(), sizeof link);
  value_ = {chained.high64, chained.low64};
  return *this;
}

std::string Hash::hex() const { return fmt::format("{:016x}{:016x}", value_[0], value_[1]); }

}  // namespace lull::daemon
