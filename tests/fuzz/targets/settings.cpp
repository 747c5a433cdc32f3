#include "daemon/settings/settings.hpp"

#include <lull/error.hpp>

#include "tests/fuzz/target.hpp"

namespace lull::fuzz {
namespace {

void decode(std::string_view input) {
  try {
    const daemon::Settings settings = daemon::parse_settings(std::string(input), "file");
    require(settings.keep_warm >= 0s && settings.compile_timeout > 0s && settings.most_clients > 0 &&
                settings.most_pinned_bytes >= 1 << 20,
            "settings are in range");
  } catch (const Error& error) {
    const std::string_view message = error.what();
    require(message.starts_with("file:") && message.find('\n') == message.npos, "a mistake has its place");
    throw;
  }
}

Inputs seeds() {
  return {
      "format = 1\nlog_level = \"debug\"  # loud\nidle_exit_seconds = inf\n[workers]\nkeep_warm_seconds = "
      "1e2\n",
      "\xef\xbb\xbflimits = {clients = 0x10, pinned_mib = 1_024}\r\ncache.folder = '''/a é'''"};
}

Inputs findings() { return {"[=]", "größe = 1", "é = 1", "log_level = \"\"\"ж\"\"\"", "\xef\xbb\x9f"}; }

const Target target("settings", decode, seeds, findings);

}  // namespace
}  // namespace lull::fuzz
