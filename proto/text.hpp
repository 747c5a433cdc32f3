#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace lull {

// Valid UTF-8 that cannot steer a terminal or forge a log line: control characters and stray bytes become
// escapes such as \x1b.
std::string printable(std::string_view text);

// The same, but keeps newlines and tabs.
std::string printable_lines(std::string_view text);

// Such as "12 bytes" or "1.5 GiB".
std::string format_bytes(std::uint64_t bytes);

}  // namespace lull
