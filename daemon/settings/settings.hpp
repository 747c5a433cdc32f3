// What the configuration file can set. A new setting needs a field here, a line in `read_all`, a row in
// docs/service.md and a line in the newest sample of tests/service.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "proto/clock.hpp"
#include "proto/limits.hpp"

namespace lull::daemon {

// The supervisor's copy changes at a reload. A worker keeps those that it was started with.
struct Settings {
  std::string log_level = "info";
  std::optional<Duration> idle_exit;  // `Duration::max()` is never; by default, it depends on who started us
  Duration drain_time = 10s;

  Duration keep_warm = 30s;
  std::uint64_t most_warm = 2;  // for a card; each holds about 0.5 GiB of it
  // Waking eight cards takes a driver some ten seconds.
  Duration discovery_timeout = 30s;

  std::uint64_t most_clients = 4096;
  std::uint64_t most_workers = 256;
  // For each client, in each of its workers. By default, three quarters of the host and all of the device.
  std::uint64_t most_pinned_bytes = max_host_bytes();
  std::uint64_t most_device_bytes = UINT64_MAX;
  Duration compile_timeout = 10min;

  std::string cache_folder;  // empty for the usual place
  std::uint64_t cache_bytes = 256 << 20;

  // What all this was read from. Workers read it again, from `settings_variable`.
  std::string text;
};

inline constexpr const char* settings_variable = "LULL_WORKER_SETTINGS";

// Throws `invalid_argument`, with a message that starts "`file`:LINE: ".
Settings parse_settings(std::string text, std::string_view file);

}  // namespace lull::daemon
