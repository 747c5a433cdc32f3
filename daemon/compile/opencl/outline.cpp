#include "daemon/compile/opencl/outline.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace lull::daemon::opencl {
namespace {

using Tokens = std::span<const Token>;

std::ptrdiff_t open_braces(Tokens tokens) {
  return std::count(tokens.begin(), tokens.end(), "{") - std::count(tokens.begin(), tokens.end(), "}");
}

void add_words(Tokens tokens, Outline::Words& words) {
  for (const Token& token : tokens)
    if (token.is_word() || token == "#") words.push_back(token == "#" ? "##" : token.text);
}

// Of `... NAME(...) {`, with no other parentheses beside those. Empty for anything else.
std::string_view function_name(Tokens item) {
  const auto body = std::find(item.begin(), item.end(), "{");
  const auto open = std::find(item.begin(), body, "(");
  if (body == item.end() || open == body || open == item.begin()) return {};
  auto close = open;
  for (int depth = 1; depth && ++close != body;) depth += (*close == "(") - (*close == ")");
  return close != body && close + 1 == body ? open[-1].text : "";
}

}  // namespace

Outline::Outline(const Snapshot& source) {
  for (const std::string_view option : source.options)
    if (option.starts_with("-D")) add_macro(tokenize(option.substr(2)));
  for (const SourceFile& file : source.files) add_file(file.text);
}

void Outline::add_file(std::string_view text) {
  const std::vector<Token> tokens = tokenize(text);
  std::vector<Token> code;
  std::ptrdiff_t depth = 0;
  std::vector<std::ptrdiff_t> depths_at_conditions;
  std::size_t for_cuda = 0;  // how many conditions were open at the start of such a branch
  for (auto next = tokens.begin(); next != tokens.end();) {
    const auto end = std::find_if(next + 1, tokens.end(), [](const Token& each) { return each.starts_line; });
    const Tokens line(std::exchange(next, end), end);
    const std::string_view directive = line[0] == "#" && line.size() > 1 ? line[1].text : "";
    if (directive.starts_with("if")) {
      depths_at_conditions.push_back(depth);
      if (!for_cuda && directive == "ifdef" && line.back() == "__CUDACC__")
        for_cuda = depths_at_conditions.size();
    } else if (!depths_at_conditions.empty() && (directive.starts_with("el") || directive == "endif")) {
      has_plain_braces_ &= depth == depths_at_conditions.back();
      if (for_cuda == depths_at_conditions.size()) for_cuda = 0;
      if (directive == "endif") depths_at_conditions.pop_back();
    } else if (for_cuda) {
      continue;
    } else if (directive == "define") {
      add_macro(line.subspan(2));
    } else if (line[0] == "#") {
      has_plain_braces_ &= !depth || !(directive.starts_with("include") || directive == "import");
    } else {
      depth += open_braces(line);
      code.insert(code.end(), line.begin(), line.end());
    }
  }
  has_plain_braces_ &= depth == 0;
  add_code(code);
}

void Outline::add_macro(Tokens definition) {
  if (definition.empty()) return;
  add_words(definition.subspan(1), macros_[definition[0].text]);
  has_plain_braces_ &= open_braces(definition) == 0;
  // What was left out may be compiled after all.
  if (definition[0] == "__CUDACC__") elsewhere_.emplace_back("##");
}

void Outline::add_code(Tokens code) {
  while (!code.empty()) {
    std::size_t size = 0;
    for (int depth = 0; size < code.size();) {
      const Token& token = code[size++];
      depth += (token == "{") - (token == "}");
      if (depth == 0 && (token == "}" || token == ";")) break;
    }
    const std::string_view name = function_name(code.first(size));
    add_words(code.first(size), name.empty() ? elsewhere_ : functions_[name]);
    code = code.subspan(size);
  }
}

Outline::Words Outline::reached_from(std::string_view kernel) const {
  Words pending = elsewhere_;
  pending.push_back(kernel);
  // What looks like a function's name may be a macro that defines any function.
  const bool is_plain = has_plain_braces_ && functions_.contains(kernel);
  for (const auto& function : functions_)
    if (!is_plain || macros_.contains(function.first)) pending.push_back(function.first);

  Words reached;
  std::set<std::string_view> seen;
  for (std::size_t index = 0; index < pending.size(); ++index) {
    const std::string_view word = pending[index];
    if (!seen.insert(word).second) continue;
    reached.push_back(word);
    for (const auto* definitions : {&macros_, &functions_})
      if (const auto found = definitions->find(word); found != definitions->end())
        pending.insert(pending.end(), found->second.begin(), found->second.end());
  }
  return reached;
}

}  // namespace lull::daemon::opencl
