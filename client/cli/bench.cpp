#include <unistd.h>

#include <filesystem>

#include "client/cli/verbs.hpp"
#include "proto/fail.hpp"

namespace lull::cli {

void bench(char** arguments) {
  std::string program = std::filesystem::read_symlink("/proc/self/exe").replace_filename("lull-bench");
  const std::string action = "start " + program;
  arguments[0] = program.data();
  ::execv(program.c_str(), arguments);
  fail_with_errno(action);
}

}  // namespace lull::cli
