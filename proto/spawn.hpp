#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "proto/descriptor.hpp"
#include "proto/environment.hpp"

namespace lull {

struct Launchable {
  std::filesystem::path program;
  std::vector<std::string> arguments;  // from argv[0]
  Environment environment;
  // What the child has as descriptors 0, 1, 2 and so on; -1 is /dev/null. It inherits no others.
  std::vector<int> descriptors;
};

// Starts a process in a session of its own, in the root folder, with default signal handling.
pid_t spawn(const Launchable& process);

// Turns readable when the process has ended. Empty, with errno set, if it cannot be followed.
Descriptor follow_process(pid_t process);

}  // namespace lull
