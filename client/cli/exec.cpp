#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <lull/lull.hpp>

#include "client/cli/client_variables.hpp"
#include "client/cli/drop_in.hpp"
#include "client/cli/verbs.hpp"
#include "proto/fail.hpp"
#include "proto/text.hpp"

namespace lull::cli {
namespace {

// As shells and `env` have them.
constexpr int cannot_run = 126;
constexpr int not_found = 127;

}  // namespace

void exec(const ClientOptions& options, char** program) {
  if (!*program) fail(ErrorCode::invalid_argument, "a program is required, as in `lull exec -- clinfo`");
  for (const auto& [name, value] : variables_for(options)) ::setenv(name.c_str(), value.c_str(), 1);

  // The program could report these mistakes only as a number, or as a lack of devices.
  if (const char* wait = std::getenv("LULL_WAIT"); wait && *wait) parse_wait(wait);
  for (const char* name : {"LULL_TIMEOUT", "LULL_RECONNECT"})
    if (const char* time = std::getenv(name); time && *time) parse_duration(time, name);
  if (const char* units = std::getenv("LULL_UNITS")) parse_units(units, "LULL_UNITS");
  const bool needs_sensor = terms_from_variables().max_temp > 0;
  if (const char* device = std::getenv("LULL_DEVICE"); needs_sensor || (device && *device)) connect();

  choose_drop_in_driver();
  ::execvp(*program, program);
  const int reason = errno;
  std::fprintf(stderr, "lull: cannot run %s: %s\n", printable(*program).c_str(), std::strerror(reason));
  std::exit(reason == ENOENT ? not_found : cannot_run);
}

}  // namespace lull::cli
