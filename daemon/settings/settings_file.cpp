#include "daemon/settings/settings_file.hpp"

#include <pwd.h>
#include <unistd.h>

#include <vector>

#include "proto/files.hpp"

namespace lull::daemon {
namespace {

namespace fs = std::filesystem;

// It must fit into a worker's variable.
constexpr std::size_t longest_file = 64 << 10;

}  // namespace

fs::path usual_settings_file() {
  std::vector<fs::path> places;
  if (const fs::path own = configuration_home(); !own.empty()) places.push_back(own / "lull/lulld.toml");
  if (const passwd* user = ::getpwuid(::geteuid()))
    places.emplace_back(std::string("/etc/lull/lulld@") + user->pw_name + ".toml");
  places.emplace_back("/etc/lull/lulld.toml");
  // Under su, the home may be somebody else's. A broken link counts, and is reported.
  std::error_code out_of_reach;
  for (const fs::path& place : places)
    if (exists(fs::symlink_status(place, out_of_reach))) return place;
  return {};
}

Settings read_settings(const fs::path& file) {
  return file.empty() ? Settings() : parse_settings(read_file(file, longest_file), file.native());
}

}  // namespace lull::daemon
