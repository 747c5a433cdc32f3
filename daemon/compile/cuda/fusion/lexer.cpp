#include "daemon/compile/cuda/fusion/lexer.hpp"

#include <algorithm>

#include "daemon/compile/cuda/fusion/refusal.hpp"

namespace lull::daemon::cuda::fusion {
namespace {

using Kind = Lexeme::Kind;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_name_part(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_' || c == '$';
}

std::size_t through(std::string_view text, std::string_view closer, std::size_t from) {
  const std::size_t found = text.find(closer, from);
  if (found == text.npos) refuse_text(text);
  return found + closer.size();
}

std::size_t blank_size(std::string_view text) {
  if (text.starts_with("//")) return std::min(text.find('\n'), text.size());
  if (text.starts_with("/*")) return through(text, "*/", 2);
  return !text.empty() && (text[0] == ' ' || (text[0] >= '\t' && text[0] <= '\r'));
}

std::size_t end_of_name(std::string_view text, std::size_t from) {
  return std::find_if_not(text.begin() + from, text.end(), is_name_part) - text.begin();
}

// A name, and more of them for as long as `joint` follows.
std::string_view joined(std::string_view text, std::string_view joint) {
  std::size_t end = end_of_name(text, 1);
  while (text.substr(end).starts_with(joint)) end = end_of_name(text, end + joint.size());
  return text.substr(0, end);
}

Lexeme first_lexeme(std::string_view text) {
  if (text.empty()) return {Kind::end, text};
  const char first = text[0];
  const std::size_t name_size = end_of_name(text, 1);
  if (is_digit(first)) return {Kind::number, joined(text, ".")};
  if (first == '.' && name_size > 1) return {Kind::dotted, joined(text, "::")};
  if (is_name_part(first) || (first == '%' && name_size > 1)) return {Kind::name, text.substr(0, name_size)};
  if (first == '"') return {Kind::string, text.substr(0, through(text, "\"", 1))};
  if (std::string_view("{}[]()<>,;:@!=+-*/%&|^~?").find(first) == text.npos) refuse_text(text);
  return {Kind::sign, text.substr(0, 1)};
}

}  // namespace

Lexeme Lexer::take() {
  if (at(Kind::end)) refuse_next();
  const Lexeme taken = next_;
  taken_end_ = rest_.data();
  advance();
  return taken;
}

std::string_view Lexer::take(Kind kind) {
  if (!at(kind)) refuse_next();
  return take().text;
}

void Lexer::expect(std::string_view text) {
  if (!skip(text)) refuse_next();
}

bool Lexer::skip(std::string_view text) {
  if (next_ != text) return false;
  take();
  return true;
}

std::string_view Lexer::since(const char* mark) const { return {mark, std::max(mark, taken_end_)}; }

void Lexer::refuse_next() const { refuse_text({mark(), next_.text.size() + rest_.size()}); }

void Lexer::advance() {
  while (const std::size_t size = blank_size(rest_)) rest_.remove_prefix(size);
  next_ = first_lexeme(rest_);
  rest_.remove_prefix(next_.text.size());
}

}  // namespace lull::daemon::cuda::fusion
