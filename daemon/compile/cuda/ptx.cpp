#include "daemon/compile/cuda/ptx.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <span>

#include "daemon/compile/cuda/machine_parameter.hpp"
#include "daemon/compile/cuda/mangled_names.hpp"
#include "daemon/compile/tokens.hpp"

namespace lull::daemon::cuda {
namespace {

using Tokens = std::span<const Token>;

// Compilers write `.u32` for signed integers too, so the sign means nothing.
const std::map<std::string_view, std::pair<Scalar, std::size_t>> fundamental_types{
    {"u8", {Scalar::integer, 1}},   {"u16", {Scalar::integer, 2}},  {"u32", {Scalar::integer, 4}},
    {"u64", {Scalar::integer, 8}},  {"s8", {Scalar::integer, 1}},   {"s16", {Scalar::integer, 2}},
    {"s32", {Scalar::integer, 4}},  {"s64", {Scalar::integer, 8}},  {"b8", {Scalar::untyped, 1}},
    {"b16", {Scalar::untyped, 2}},  {"b32", {Scalar::untyped, 4}},  {"b64", {Scalar::untyped, 8}},
    {"f16", {Scalar::floating, 2}}, {"f32", {Scalar::floating, 4}}, {"f64", {Scalar::floating, 8}},
    {"f16x2", {Scalar::opaque, 4}}, {"b128", {Scalar::opaque, 16}}};

Tokens until(Tokens tokens, std::string_view end) {
  return {tokens.begin(), std::ranges::find(tokens, end, &Token::text)};
}

// Such as `.param .u64 .ptr .align 4 x` or `.param .align 8 .b8 x[16]`.
Parameter read_parameter(Tokens tokens, const std::string& symbol) {
  Scalar scalar = Scalar::opaque;
  std::size_t size = 0;
  bool is_pointer = false;
  std::string name;
  for (std::size_t i = 1; i < tokens.size(); ++i) {
    const std::string_view text = tokens[i].text;
    if (tokens[i - 1] == ".") {
      if (const auto type = fundamental_types.find(text); type != fundamental_types.end())
        std::tie(scalar, size) = type->second;
      is_pointer |= text == "ptr";
    } else if (tokens[i - 1] == "[") {
      scalar = Scalar::opaque;
      size *= std::strtoul(std::string(text).c_str(), nullptr, 0);
    } else if (tokens[i].is_word()) {
      name = text;
    }
  }

  Parameter parameter = machine_parameter(scalar, size);
  if (is_pointer) parameter = {.type_name = "void*", .kind = Parameter::Kind::pointer};
  if (size == 0)
    parameter = {.type_name = "texture, sampler or surface", .kind = Parameter::Kind::unsupported};
  if (!name.starts_with(symbol + "_param_")) parameter.name = name;
  return parameter;
}

// A semicolon before the body ends a declaration, unless it ends a `.pragma "text"`.
bool is_declaration(Tokens head) {
  const auto ends_it = [](const Token& before, const Token& token) {
    return token == ";" && before.text[0] != '"';
  };
  return std::ranges::adjacent_find(head, ends_it) != head.end();
}

// `tokens` start at the function's name.
Signature read_entry(Tokens tokens) {
  Signature kernel{.symbol = std::string(tokens[0].text)};
  Tokens list = tokens[1] == "(" ? until(tokens.subspan(2), ")") : Tokens();
  while (!list.empty()) {
    const Tokens parameter = until(list, ",");
    kernel.parameters.push_back(read_parameter(parameter, kernel.symbol));
    list = list.subspan(std::min(parameter.size() + 1, list.size()));
  }
  apply_symbol(kernel);
  return kernel;
}

}  // namespace

std::vector<Signature> read_ptx_signatures(std::string_view ptx) {
  const std::vector<Token> tokens = tokenize(ptx);
  std::vector<Signature> kernels;
  for (std::size_t i = 2; i + 1 < tokens.size(); ++i) {
    if (tokens[i - 2] != "." || tokens[i - 1] != "entry") continue;
    const Tokens rest = Tokens(tokens).subspan(i);
    const Tokens head = until(rest, "{");
    const bool is_definition = head.size() < rest.size() && !is_declaration(head);
    if (is_definition) kernels.push_back(read_entry(rest));
  }
  return kernels;
}

}  // namespace lull::daemon::cuda
