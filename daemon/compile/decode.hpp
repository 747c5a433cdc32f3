#pragma once

#include <string>
#include <string_view>

namespace lull::daemon {

// A text file as compilers want it: no byte order mark, UTF-8 in place of UTF-16, and plain newlines. Other
// bytes stay, since compilers pass over them in comments. Throws `compile_failed` if it is not text.
std::string decode_text(std::string_view bytes, std::string_view name);

}  // namespace lull::daemon
