#pragma once

#include "daemon/settings/settings.hpp"
#include "daemon/supervisor/listener.hpp"

namespace lull::daemon {

// Serves until it is stopped, by request, by SIGTERM or SIGINT, or by being idle. It never loads a driver and
// never waits for a worker.
void supervise(Listener listener, const Settings& settings);

}  // namespace lull::daemon
