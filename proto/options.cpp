#include <array>
#include <charconv>
#include <cmath>
#include <lull/options.hpp>

#include "proto/fail.hpp"
#include "proto/text.hpp"

namespace lull {

Wait parse_wait(std::string_view name) {
  constexpr std::array names{"auto", "block", "yield", "spin"};
  for (std::size_t index = 0; index < names.size(); ++index)
    if (name == names[index]) return Wait(index);
  fail(ErrorCode::invalid_argument, "'{}' is not a way to wait; use auto, block, yield or spin", name);
}

std::chrono::nanoseconds parse_duration(std::string_view text, std::string_view what) {
  constexpr std::array units{std::pair("us", 1e3), std::pair("ms", 1e6), std::pair("s", 1e9),
                             std::pair("m", 60e9), std::pair("h", 3600e9)};
  constexpr double longest = 1e18;
  if (text == "0") return {};
  double number = -1;
  const char* end = std::from_chars(text.begin(), text.end(), number, std::chars_format::fixed).ptr;
  for (const auto& [unit, nanoseconds] : units)
    if (std::string_view(end, text.end()) == unit && number >= 0 && number * nanoseconds < longest)
      return std::chrono::nanoseconds(std::int64_t(std::ceil(number * nanoseconds)));
  fail(ErrorCode::invalid_argument, "{} takes a time such as 500ms, 5s or 10m, not '{}'", what,
       printable(text));
}

}  // namespace lull
