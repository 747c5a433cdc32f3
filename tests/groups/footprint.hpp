// What a process holds, as /proc tells.
#pragma once

#include <sys/types.h>

#include <set>
#include <string>

namespace lull::test {

// Sanitizers hold on to freed memory, and map more for their books.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
inline constexpr bool is_sanitized = true;
#else
inline constexpr bool is_sanitized = false;
#endif

struct Footprint {
  long private_kib = 0;  // resident
  long shared_kib = 0;   // mapped, since a ring turns resident bit by bit
  long mappings = 0;
  long descriptors = 0;
  long threads = 0;
};

Footprint footprint_of(pid_t process);

// The inodes of the mapped memfds whose names begin like this.
std::set<std::string> memfds_of(pid_t process, const std::string& name = "lull-");

}  // namespace lull::test
