#pragma once

#include <cstdint>
#include <string_view>

namespace lull::daemon::cuda::fusion {

struct Lexeme {
  enum class Kind : std::uint8_t {
    name,    // `add`, `%r1`, `$str`
    dotted,  // `.reg`, `.f32`, `.shared::cta`
    number,
    string,
    sign,  // one character
    end,
  };

  Kind kind = Kind::end;
  std::string_view text;

  bool operator==(std::string_view other) const { return text == other; }
};

// Unlike `tokenize`, it follows PTX's own rules and refuses what is not PTX, such as preprocessor lines.
class Lexer {
 public:
  explicit Lexer(std::string_view ptx) : rest_(ptx) { advance(); }

  const Lexeme& next() const { return next_; }
  bool at(Lexeme::Kind kind) const { return next_.kind == kind; }

  // These three refuse the kernel if there is no such lexeme.
  Lexeme take();
  std::string_view take(Lexeme::Kind kind);
  void expect(std::string_view text);

  bool skip(std::string_view text);

  // For cutting out the text from the next lexeme to the last one taken.
  const char* mark() const { return next_.text.data(); }
  std::string_view since(const char* mark) const;

  [[noreturn]] void refuse_next() const;

 private:
  void advance();

  std::string_view rest_;
  Lexeme next_;
  const char* taken_end_ = rest_.data();
};

}  // namespace lull::daemon::cuda::fusion
