// What a process holds, as /proc tells.
#pragma once

#include <sys/types.h>

#include <set>
#include <string>

namespace lull::test {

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
