#include "daemon/compile/includes.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "daemon/compile/tokens.hpp"

namespace lull::daemon {
namespace {

using namespace std::string_view_literals;

// The `"name"` or `<name>` that `text` starts with, or else nothing.
std::string_view header_name(std::string_view text) {
  if (!text.starts_with('"') && !text.starts_with('<')) return {};
  const std::size_t end = text.find_first_of(text[0] == '<' ? ">\n" : "\"\n", 1);
  return end == text.npos || text[end] == '\n' ? ""sv : text.substr(0, end + 1);
}

// Whether a `__has_include` after this token is itself the subject, as in `#ifdef __has_include`.
bool names_a_macro(const Token& token) {
  constexpr std::array words{"defined"sv, "ifdef"sv, "ifndef"sv, "define"sv, "undef"sv};
  return std::ranges::count(words, token.text);
}

std::string unquoted(std::string_view literal) {
  std::string text;
  for (std::size_t i = 1; i + 1 < literal.size(); ++i) text += literal[i] == '\\' ? literal[++i] : literal[i];
  return text;
}

}  // namespace

Includes find_includes(std::string_view text) {
  const std::vector<Token> tokens = tokenize(text);
  Includes includes;
  const auto add_name_at = [&](std::size_t index) {
    const std::string_view name =
        index < tokens.size() ? header_name(text.substr(tokens[index].text.data() - text.data())) : ""sv;
    if (name.empty())
      includes.complete = false;
    else
      includes.names.push_back(name);
  };

  for (std::size_t i = 1; i < tokens.size(); ++i) {
    const Token& before = tokens[i - 1];
    if (before == "#" && before.starts_line) {
      if (tokens[i] == "include") add_name_at(i + 1);
      if (tokens[i] == "include_next" || tokens[i] == "import" || tokens[i] == "embed")
        includes.complete = false;
    } else if (tokens[i] == "__has_include") {
      if (!names_a_macro(i > 1 && before == "(" ? tokens[i - 2] : before)) add_name_at(i + 2);
    }
  }
  return includes;
}

std::vector<LineDirective> find_line_directives(std::string_view text) {
  const std::vector<Token> tokens = tokenize(text);
  const auto continuing = [&](std::size_t i) {
    return i < tokens.size() && !tokens[i].starts_line ? tokens[i].text : ""sv;
  };
  std::vector<LineDirective> directives;
  LineDirective latest{.from = 2};
  const char* counted = text.data();
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i] != "#" || !tokens[i].starts_line) continue;
    const std::size_t at = i + 1 + (continuing(i + 1) == "line");
    const std::string_view digits = continuing(at);
    if (std::from_chars(digits.begin(), digits.end(), latest.number).ec != std::errc()) continue;
    if (continuing(at + 1).starts_with('"')) latest.file = unquoted(continuing(at + 1));
    latest.from += std::count(std::exchange(counted, digits.data()), digits.data(), '\n');
    directives.push_back(latest);
  }
  return directives;
}

}  // namespace lull::daemon
