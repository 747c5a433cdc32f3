#pragma once

#include <string>

namespace lull::daemon {

// Sends spdlog's lines to stderr: with priorities if that is the journal, or else with times.
void start_log();

void set_log_level(const std::string& name);

// Why the daemon gives up. Needs no `start_log`.
void log_last_words(const char* reason);

}  // namespace lull::daemon
