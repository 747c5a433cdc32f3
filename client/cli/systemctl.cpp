#include "client/cli/systemctl.hpp"

#include <sys/mman.h>
#include <sys/wait.h>

#include <sstream>

#include "proto/descriptor.hpp"
#include "proto/fail.hpp"
#include "proto/files.hpp"
#include "proto/spawn.hpp"

namespace lull::cli {

std::string Systemctl::run(std::vector<std::string> words) const {
  const std::string verb = words.front();
  words.insert(words.begin(), {"systemctl", is_for_user_ ? "--user" : "--system"});
  const Descriptor output(::memfd_create("systemctl", MFD_CLOEXEC));
  if (!output) fail_with_errno("run systemctl");
  const pid_t pid = spawn({.program = "systemctl",
                           .arguments = std::move(words),
                           .environment = own_environment(),
                           .descriptors = {-1, output.get(), STDERR_FILENO}});
  int status = 0;
  TEMP_FAILURE_RETRY(::waitpid(pid, &status, 0));
  if (status) fail(ErrorCode::internal, "`{} {}` failed", command(), verb);
  return read_file(fmt::format("/proc/self/fd/{}", output.get()), SIZE_MAX);
}

Systemctl::Properties Systemctl::show(const std::string& unit, const std::string& names) const {
  Properties properties;
  std::istringstream lines(run({"show", "--property=" + names, "--", unit}));
  // A property with several values has a line for each.
  for (std::string name, value; std::getline(lines, name, '=') && std::getline(lines, value);)
    if (const auto [entry, is_first] = properties.emplace(name, value); !is_first)
      entry->second += '\n' + value;
  return properties;
}

}  // namespace lull::cli
