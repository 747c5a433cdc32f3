#include "daemon/settings/settings.hpp"

#include "daemon/settings/settings_reader.hpp"

namespace lull::daemon {
namespace {

// Raised only when a key changes its meaning. Files of every older format must still be read.
constexpr std::uint64_t newest_format = 1;

void read_all(SettingsReader& read, Settings& settings) {
  read.choice("log_level", settings.log_level, {"debug", "info", "warning", "error"});
  read.seconds_or_never("idle_exit_seconds", settings.idle_exit);
  read.seconds("drain_seconds", settings.drain_time, 0);

  read.seconds("workers.keep_warm_seconds", settings.keep_warm, 0);
  read.count("workers.most_warm", settings.most_warm, 0, 1024);
  read.seconds("workers.discovery_seconds", settings.discovery_timeout, 0.1);

  read.count("limits.clients", settings.most_clients, 1, 1000000);
  read.count("limits.workers", settings.most_workers, 1, 1000000);
  read.mebibytes("limits.pinned_mib", settings.most_pinned_bytes, 1);
  read.mebibytes("limits.device_mib", settings.most_device_bytes, 1);
  read.seconds("limits.compile_seconds", settings.compile_timeout, 0.1);

  read.folder("cache.folder", settings.cache_folder);
  read.mebibytes("cache.size_mib", settings.cache_bytes, 0);
}

}  // namespace

Settings parse_settings(std::string text, std::string_view file) {
  SettingsReader read(text, file);
  std::uint64_t format = 1;
  read.count("format", format, 1, 1000);
  if (format > newest_format) read.refuse("format", "is too new for lulld " LULL_VERSION "; upgrade lull");

  Settings settings{.text = std::move(text)};
  read_all(read, settings);
  read.refuse_unknown_keys();
  return settings;
}

}  // namespace lull::daemon
