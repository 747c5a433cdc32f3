#include <unistd.h>

#include "client/cli/drop_in.hpp"
#include "client/cli/verbs.hpp"
#include "proto/fail.hpp"

namespace lull::cli {

void bench(char** arguments) {
  std::string program = beside_program("lull-bench");
  const std::string action = "start " + program;
  arguments[0] = program.data();
  ::execv(program.c_str(), arguments);
  fail_with_errno(action);
}

}  // namespace lull::cli
