// The two things that the supervisor starts this program for. Both report on `supervisor_descriptor`.
#pragma once

#include <string_view>

#include "daemon/settings/settings.hpp"

namespace lull::daemon {

// Lists the devices of one back end.
void run_discovery(std::string_view back_end);
void run_thermometer();

// Serves clients on one device, until the supervisor hangs up.
[[noreturn]] void run_worker(std::string_view device_id, const Settings& settings);

}  // namespace lull::daemon
