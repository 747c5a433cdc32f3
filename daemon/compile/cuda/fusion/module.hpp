// PTX, taken apart as far as fusion needs. Every view points into the text that was parsed.
#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lull::daemon::cuda::fusion {

using Words = std::initializer_list<std::string_view>;

inline bool is_one_of(std::string_view word, Words words) {
  return std::ranges::find(words, word) != words.end();
}

// Tells apart a function's registers, parameters and variables, whatever their names hide in nested scopes.
enum class LocalId : std::uint32_t { none = 0 };

// One use of a name.
struct Name {
  std::string_view text;
  std::string_view component;     // the `.z` of `%ctaid.z`
  LocalId local = LocalId::none;  // none for labels, special registers and the module's symbols
};

struct Operand {
  std::string_view text;
  std::vector<Name> names;

  bool is_address() const { return text.starts_with('['); }
  // None unless the operand is one local name and nothing else.
  LocalId sole_local() const {
    return !names.empty() && names[0].text == text ? names[0].local : LocalId::none;
  }
};

struct Statement {
  enum class Kind : std::uint8_t {
    instruction,
    label,
    directive,  // a declaration, a pragma or a list of branch targets
    brace,
  };

  Kind kind = Kind::instruction;
  std::string_view text;
  Operand guard;  // such as `@!%p1`
  std::string_view opcode;
  std::vector<std::string_view> modifiers;
  std::vector<Operand> operands;

  bool is(Words opcodes) const { return is_one_of(opcode, opcodes); }
  // Whether it has any of them. `.shared` also stands for `.shared::cta`.
  bool has(Words wanted) const;
  // Such as "ld.global.f32".
  std::string mnemonic() const;

  // What an instruction assigns, or null. A store to a call's parameter assigns that.
  const Operand* result() const;
  std::span<const Operand> sources() const { return std::span(operands).subspan(result() ? 1 : 0); }
  // The function that a call names, or null.
  const Name* callee() const;
};

struct FormalParameter {
  LocalId id = LocalId::none;
  std::uint32_t size = 0;  // 0 unless it is plain bytes
  std::uint32_t alignment = 1;
};

// A declaration or definition at module scope.
struct Symbol {
  std::string_view name;
  std::string_view head;                     // all of it but a function's body
  std::vector<std::string_view> qualifiers;  // the dotted words of `head`, outside parameter lists

  bool has_initializer = false;
  std::vector<std::string_view> mentions;  // other names in a variable's declaration

  std::vector<FormalParameter> parameters;  // with a function's results
  std::string_view tuning;                  // what follows the parameters, such as `.maxntid 256`
  std::vector<Statement> body;              // from brace to brace; empty in a declaration

  bool is(Words wanted) const;
  bool is_function() const { return is({".entry", ".func"}); }
  const FormalParameter* parameter(LocalId id) const;
};

struct Module {
  std::string_view text;
  int version = 0;  // 81 for 8.1
  int chip = 0;     // 90 for sm_90
  std::string header;
  std::string pragmas;
  std::vector<Symbol> symbols;
  std::map<std::string_view, std::size_t> definitions;  // or the declaration of what has none

  const Symbol* find(std::string_view name) const;
  // A start for new names, which no name in the module has.
  std::string unused_prefix() const;
};

// Leaves out line and debugging information. Refuses the kernel if anything cannot be taken apart.
Module parse(std::string_view ptx);

// Symbols, by name.
using Selection = std::set<std::string_view>;

// New text for statements and heads, by where the old text starts.
using Edits = std::map<const char*, std::string>;

// The selected symbols in their order, without the module's header.
std::string print(const Module& module, const Selection& selection, const Edits& edits);

}  // namespace lull::daemon::cuda::fusion
