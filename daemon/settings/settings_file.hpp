#pragma once

#include <filesystem>

#include "daemon/settings/settings.hpp"

namespace lull::daemon {

// The first of the usual files that exists; empty if there is none.
std::filesystem::path usual_settings_file();

// With no file, the defaults. Throws `invalid_argument`.
Settings read_settings(const std::filesystem::path& file);

}  // namespace lull::daemon
