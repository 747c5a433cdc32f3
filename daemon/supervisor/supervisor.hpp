#pragma once

#include <functional>

#include "daemon/settings/settings.hpp"
#include "daemon/supervisor/listener.hpp"

namespace lull::daemon {

// Serves until it is stopped, by request, by SIGTERM or SIGINT, or by being idle. It never loads a driver and
// never waits for a worker. On SIGHUP it calls `reread`, and keeps its settings if that throws.
void supervise(Listener listener, Settings settings, std::function<Settings()> reread);

}  // namespace lull::daemon
