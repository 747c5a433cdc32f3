#pragma once

#include <string_view>
#include <vector>

namespace lull::daemon {

// A word, a number, a quoted literal or one other character.
struct Token {
  std::string_view text;
  bool starts_line = false;  // a line that a backslash continues counts as one

  bool is_word() const;
  bool operator==(std::string_view other) const { return text == other; }
};

// Splits C, C++ or PTX, leaving out comments. It does not preprocess, and accepts any text.
std::vector<Token> tokenize(std::string_view text);

}  // namespace lull::daemon
