#include "proto/limits.hpp"

#include <unistd.h>

namespace lull {

std::uint64_t max_host_bytes() {
  return std::uint64_t(::sysconf(_SC_PHYS_PAGES)) * ::sysconf(_SC_PAGESIZE) / 4 * 3;
}

}  // namespace lull
