#include "daemon/compile/tokens.hpp"

#include <algorithm>
#include <string>

namespace lull::daemon {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_word_part(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_' || c == '$' ||
         (c & 0x80);
}

std::size_t through(std::string_view text, std::string_view closer, std::size_t from) {
  const std::size_t found = text.find(closer, from);
  return found == text.npos ? text.size() : found + closer.size();
}

// Where `closer` or the line's end comes, whichever is first without a backslash before it.
std::size_t find_in_line(std::string_view text, char closer) {
  std::size_t at = 1;
  while (at < text.size() && text[at] != closer && text[at] != '\n') at += text[at] == '\\' ? 2 : 1;
  return std::min(at, text.size());
}

std::size_t blank_size(std::string_view text) {
  if (text.starts_with("//")) return find_in_line(text, '\n');
  if (text.starts_with("/*")) return through(text, "*/", 2);
  if (text.starts_with("\\\n")) return 2;
  return text[0] == ' ' || (text[0] >= '\t' && text[0] <= '\r');
}

std::size_t token_size(std::string_view text) {
  const char first = text[0];
  if (first == '"' || first == '\'') {
    // A lone quote, as in `#error don't`, ends with its line.
    const std::size_t end = find_in_line(text, first);
    return end + text.substr(end).starts_with(first);
  }
  if (text.starts_with("R\"")) {
    constexpr std::size_t longest_opener = 19;
    const std::size_t open = text.substr(0, longest_opener).find('(');
    if (open != text.npos) return through(text, ')' + std::string(text.substr(2, open - 2)) + '"', open);
  }
  const auto continues = [&](char c) { return is_word_part(c) || (c == '\'' && is_digit(first)); };
  return std::max<std::size_t>(1, std::ranges::find_if_not(text, continues) - text.begin());
}

}  // namespace

bool Token::is_word() const { return !text.empty() && is_word_part(text[0]) && !is_digit(text[0]); }

std::vector<Token> tokenize(std::string_view text) {
  std::vector<Token> tokens;
  bool starts_line = true;
  while (!text.empty()) {
    std::size_t size = blank_size(text);
    if (size == 0) {
      size = token_size(text);
      tokens.push_back({text.substr(0, size), starts_line});
      starts_line = false;
    } else if (text[0] == '\n') {
      starts_line = true;
    }
    text.remove_prefix(size);
  }
  return tokens;
}

}  // namespace lull::daemon
