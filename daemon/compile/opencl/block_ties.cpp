#include "daemon/compile/opencl/block_ties.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "daemon/compile/opencl/outline.hpp"

namespace lull::daemon::opencl {
namespace {

// Parts of the name of everything by which a work-item can learn of its group, or meet another.
constexpr std::array suspects{"local",     "group",  "barrier", "fence",   "atom",
                              "volatile",  "printf", "pipe",    "enqueue", "asm",
                              "__builtin", "__nvvm", "intel_",  "amd_",    "_Z"};

// Ways to write a word or a directive that `tokenize` does not see through.
bool is_obscure(const SourceFile& file) {
  const std::string_view text = file.text;
  const auto is_in_word = [&](std::size_t at) {
    return at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) || text[at] == '_');
  };
  for (std::size_t at = text.find("\\\n"); at != text.npos; at = text.find("\\\n", at + 1))
    if (is_in_word(at - 1) && is_in_word(at + 2)) return true;
  return std::ranges::any_of(std::array{"%:", "<%", "?\?=", "?\?/", "?\?<"},
                             [&](const char* sign) { return text.find(sign) != text.npos; });
}

std::string tie_among(const Outline::Words& words) {
  for (const std::string_view word : words) {
    if (word == "##") return "its macros can make names that lull does not see";
    if (std::ranges::any_of(suspects, [&](const char* part) { return word.find(part) != word.npos; }))
      return "it uses `" + std::string(word) + '`';
  }
  return {};
}

}  // namespace

std::vector<std::string> find_block_ties(const Snapshot& source, std::span<const Signature> kernels) {
  std::vector<std::string> ties(kernels.size(), "lull cannot follow all of its source");
  if (!source.complete || std::ranges::any_of(source.files, is_obscure)) return ties;
  const Outline outline(source);
  for (std::size_t index = 0; index < kernels.size(); ++index)
    ties[index] = tie_among(outline.reached_from(kernels[index].symbol));
  return ties;
}

}  // namespace lull::daemon::opencl
