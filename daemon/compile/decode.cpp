#include "daemon/compile/decode.hpp"

#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <cstring>

#include "proto/fail.hpp"

namespace lull::daemon {
namespace {

std::string from_utf16(std::string_view bytes) {
  std::u16string units(bytes.size() / 2, u'\0');
  std::memcpy(units.data(), bytes.data(), units.size() * 2);
  if (units[0] != u'\ufeff') ::swab(bytes.data(), units.data(), units.size() * 2);
  return boost::locale::conv::utf_to_utf<char>(units);
}

}  // namespace

std::string decode_text(std::string_view bytes, std::string_view name) {
  const bool is_utf16 = bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff");
  std::string text = is_utf16 ? from_utf16(bytes) : std::string(bytes);
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  // A C string that was saved whole, as NVRTC's PTX often is, ends in a zero.
  text.erase(text.find_last_not_of('\0') + 1);
  if (text.find('\0') != text.npos)
    fail(ErrorCode::compile_failed, "{} is not text: it has zero bytes. Save it as UTF-8", name);
  text = boost::replace_all_copy(text, "\r\n", "\n");
  std::ranges::replace(text, '\r', '\n');
  return text;
}

}  // namespace lull::daemon
