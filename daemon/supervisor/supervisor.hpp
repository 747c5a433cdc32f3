#pragma once

#include <optional>

#include "daemon/supervisor/listener.hpp"
#include "proto/clock.hpp"

namespace lull::daemon {

struct SupervisorSettings {
  Duration keep_warm{};
  std::optional<Duration> idle_exit;  // after the last connection has closed
};

// Serves until it is stopped, by request, by SIGTERM or SIGINT, or by being idle. It never loads a driver and
// never waits for a worker.
void supervise(Listener listener, const SupervisorSettings& settings);

}  // namespace lull::daemon
