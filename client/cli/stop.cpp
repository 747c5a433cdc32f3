#include <fmt/core.h>

#include <lull/status.hpp>

#include "client/cli/verbs.hpp"

namespace lull::cli {

void stop() {
  try {
    stop_daemon();
    fmt::print("stopped the daemon\n");
  } catch (const Error& error) {
    if (error.code() != ErrorCode::no_daemon) throw;
    fmt::print("no daemon is running\n");
  }
}

}  // namespace lull::cli
