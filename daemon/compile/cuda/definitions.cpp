#include "daemon/compile/cuda/definitions.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <span>
#include <utility>

#include "daemon/compile/tokens.hpp"

namespace lull::daemon::cuda {
namespace {

using Tokens = std::span<const Token>;

const std::set<std::string_view> qualifiers{
    "const", "volatile", "__restrict__", "__restrict",        "struct",
    "class", "enum",     "union",        "__grid_constant__", "typename"};
const std::set<std::string_view> type_keywords{"void", "bool",  "char",   "short",  "int",
                                               "long", "float", "double", "signed", "unsigned"};

// How many tokens the bracketed group at the start takes.
std::size_t group_size(Tokens tokens, std::string_view open, std::string_view close) {
  int depth = 0;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    depth += (tokens[i] == open) - (tokens[i] == close);
    if (depth == 0) return i + 1;
    if (tokens[i] == ";") break;
  }
  return 1;
}

Definition::Argument read_argument(Tokens tokens) {
  Definition::Argument argument;
  bool has_type = false;
  for (std::size_t i = 0; i < tokens.size() && tokens[i] != "=" && tokens[i] != "["; ++i) {
    const Token& token = tokens[i];
    if (token == "__attribute__" || token == "decltype") {
      has_type |= token == "decltype";
      i += group_size(tokens.subspan(i + 1), "(", ")");
    } else if (token == ")") {
      break;  // of `(*name)`
    } else if (token == "<") {
      i += group_size(tokens.subspan(i), "<", ">") - 1;
    } else if (token == "*" || token == ":" || token == "." || type_keywords.contains(token.text)) {
      argument = {.has_star = argument.has_star || token == "*"};
      has_type = token != ":";
      if (token == ".") break;  // a pack, whose one name stands for many
    } else if (token.is_word() && !qualifiers.contains(token.text)) {
      if (has_type) argument.name = token.text;
      has_type = true;
    }
  }
  return argument;
}

// `list` is without its parentheses.
std::vector<Definition::Argument> read_arguments(Tokens list) {
  std::vector<Definition::Argument> arguments;
  if (list.empty() || (list.size() == 1 && list[0] == "void")) return arguments;
  std::size_t start = 0;
  for (std::size_t i = 0; i <= list.size();) {
    if (i == list.size() || list[i] == ",") {
      arguments.push_back(read_argument(list.subspan(start, i - start)));
      start = ++i;
    } else {
      i += std::max(group_size(list.subspan(i), "(", ")"), group_size(list.subspan(i), "<", ">"));
    }
  }
  return arguments;
}

// `tokens` follow the return type. Attributes such as __launch_bounds__(256) look like functions, but only
// the function has the body after it.
std::optional<Definition> read_definition(Tokens tokens, bool is_in_macro) {
  Definition definition;
  for (std::size_t i = 0; i < tokens.size();) {
    if (tokens[i] == "(") {
      const std::size_t size = group_size(tokens.subspan(i), "(", ")");
      Tokens after = tokens.subspan(i + size);
      if (!after.empty() && after[0] == "noexcept") after = after.subspan(1);
      if (size > 1 && !after.empty() && after[0] == "{") {
        definition.arguments = read_arguments(tokens.subspan(i + 1, size - 2));
        if (is_in_macro) definition.name.clear();
        return definition;
      }
      definition.name.clear();  // it was an attribute, or a macro that makes the name
      i += size;
    } else if (tokens[i].is_word() || tokens[i] == ":" || tokens[i] == "#" || tokens[i] == "<") {
      if (tokens[i].is_word()) definition.name = tokens[i].text;
      i += group_size(tokens.subspan(i), "<", ">");
    } else {
      break;
    }
  }
  return std::nullopt;
}

// "a::b::" if `before` ends with `namespace a::b`.
std::string namespace_opened_by(Tokens before) {
  std::string scope;
  for (auto token = before.rbegin(); token != before.rend() && (token->is_word() || *token == ":"); ++token) {
    if (*token == "namespace") return scope;
    if (token->is_word()) scope.insert(0, std::string(token->text) + "::");
  }
  return "";
}

// A macro such as KERNEL may hold the `void` too.
bool may_hold_return_type(const Token& token) {
  const auto is_lower_case = [](char c) { return c >= 'a' && c <= 'z'; };
  return token == "void" ||
         (token.starts_line && token.is_word() && std::ranges::none_of(token.text, is_lower_case));
}

void find_in(Tokens tokens, std::vector<Definition>& definitions) {
  std::vector<std::string> open_braces;
  bool is_in_macro = false;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i].starts_line) is_in_macro = tokens[i] == "#";
    if (tokens[i] == "{" && !is_in_macro) open_braces.push_back(namespace_opened_by(tokens.first(i)));
    if (tokens[i] == "}" && !is_in_macro && !open_braces.empty()) open_braces.pop_back();
    if (!may_hold_return_type(tokens[i])) continue;
    if (std::optional<Definition> definition = read_definition(tokens.subspan(i + 1), is_in_macro)) {
      definition->scope = std::accumulate(open_braces.begin(), open_braces.end(), std::string());
      definitions.push_back(std::move(*definition));
    }
  }
}

bool fits(const Definition& definition, const Signature& kernel) {
  return std::ranges::equal(definition.arguments, kernel.parameters,
                            [](const auto& argument, const auto& parameter) {
                              return !argument.has_star || parameter.kind != Parameter::Kind::value;
                            });
}

// The definitions that may be this kernel's: those that name it most exactly, or else those in macros.
std::vector<const Definition*> candidates_for(const std::vector<Definition>& definitions,
                                              const Signature& kernel) {
  const std::string full_name = kernel.name.substr(0, kernel.name.find('<'));
  const std::string last_name = full_name.substr(full_name.rfind(':') + 1);
  std::vector<const Definition*> best;
  int best_rank = 1;
  for (const Definition& definition : definitions) {
    const bool is_named = definition.name == last_name;
    const int rank =
        is_named ? 2 + (definition.scope + definition.name == full_name) : definition.name.empty();
    if (rank < best_rank || !fits(definition, kernel)) continue;
    if (std::exchange(best_rank, rank) < rank) best.clear();
    best.push_back(&definition);
  }
  return best;
}

}  // namespace

std::vector<Definition> find_definitions(const Snapshot& source) {
  std::vector<Definition> definitions;
  for (const SourceFile& file : source.files) find_in(tokenize(file.text), definitions);
  return definitions;
}

void add_scopes(const std::vector<Definition>& definitions, std::vector<Signature>& kernels) {
  for (Signature& kernel : kernels) {
    if (kernel.name != kernel.symbol) continue;
    std::set<std::string> scopes;
    for (const Definition* candidate : candidates_for(definitions, kernel)) {
      const auto owns_it = [&](const Signature& other) {
        return &other != &kernel && other.name == candidate->scope + candidate->name;
      };
      if (!candidate->name.empty() && std::ranges::none_of(kernels, owns_it)) scopes.insert(candidate->scope);
    }
    if (scopes.size() == 1) kernel.name.insert(0, *scopes.begin());
  }
}

void add_parameter_names(const std::vector<Definition>& definitions, Signature& kernel) {
  const std::vector<const Definition*> candidates = candidates_for(definitions, kernel);
  if (candidates.empty()) return;
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
    const std::string& name = candidates[0]->arguments[i].name;
    if (std::ranges::all_of(candidates,
                            [&](const Definition* other) { return other->arguments[i].name == name; }))
      kernel.parameters[i].name = name;
  }
}

}  // namespace lull::daemon::cuda
