#include "proto/text.hpp"

#include <fmt/core.h>

#include <array>
#include <boost/locale/utf.hpp>

namespace lull {
namespace {

std::string escape_all_but(std::string_view kept, std::string_view text) {
  namespace utf = boost::locale::utf;
  std::string result;
  for (const auto* at = text.begin(); at != text.end();) {
    const auto* next = at;
    const utf::code_point point = utf::utf_traits<char>::decode(next, text.end());
    const bool is_control = point < 0x20 || (point >= 0x7f && point < 0xa0);
    if (point == utf::illegal || point == utf::incomplete || (is_control && kept.find(*at) == kept.npos)) {
      result += fmt::format("\\x{:02x}", static_cast<unsigned char>(*at++));
    } else {
      result.append(at, next);
      at = next;
    }
  }
  return result;
}

}  // namespace

std::string printable(std::string_view text) { return escape_all_but("", text); }

std::string printable_lines(std::string_view text) { return escape_all_but("\n\t", text); }

std::string format_bytes(std::uint64_t bytes) {
  if (bytes < 1024) return fmt::format("{} byte{}", bytes, bytes == 1 ? "" : "s");
  constexpr std::array units{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  std::size_t unit = 0;
  auto amount = double(bytes) / 1024;
  // What would print as 1024.0 belongs to the next unit.
  for (; amount >= 1023.95; amount /= 1024) ++unit;
  return fmt::format("{:.1f} {}", amount, units[unit]);
}

}  // namespace lull
