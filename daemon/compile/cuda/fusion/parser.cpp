#include <bit>
#include <charconv>

#include "daemon/compile/cuda/fusion/lexer.hpp"
#include "daemon/compile/cuda/fusion/module.hpp"
#include "daemon/compile/cuda/fusion/refusal.hpp"
#include "daemon/compile/cuda/fusion/scopes.hpp"

namespace lull::daemon::cuda::fusion {
namespace {

using Kind = Lexeme::Kind;

// Far more than compilers write. It bounds the cost of looking up a name.
constexpr std::size_t max_scope_depth = 64;

// Of the decimal number that `text` starts with.
int leading_number(std::string_view text) {
  std::uint16_t number = 0;
  std::from_chars(text.begin(), text.end(), number);
  return number;
}

// 0 for what is not a number's type.
std::uint32_t size_of(std::string_view type) {
  if (is_one_of(type, {".b8", ".u8", ".s8"})) return 1;
  if (is_one_of(type, {".b16", ".u16", ".s16", ".f16"})) return 2;
  if (is_one_of(type, {".b32", ".u32", ".s32", ".f32", ".f16x2"})) return 4;
  if (is_one_of(type, {".b64", ".u64", ".s64", ".f64"})) return 8;
  return type == ".b128" ? 16 : 0;
}

class Parser {
 public:
  explicit Parser(std::string_view ptx) : in_(ptx), module_{.text = ptx} {}

  Module module() {
    header();
    while (!in_.at(Kind::end)) {
      const char* start = in_.mark();
      if (skip_debugging_information()) continue;
      if (skip_pragma())
        module_.pragmas.append(in_.since(start)) += '\n';
      else
        add(symbol());
    }
    return std::move(module_);
  }

 private:
  void header() {
    const char* start = in_.mark();
    in_.expect(".version");
    const std::string_view version = in_.take(Kind::number);
    module_.version = 10 * leading_number(version) + leading_number(version.substr(version.find('.') + 1));
    in_.expect(".target");
    do {
      const std::string_view target = in_.take(Kind::name);
      if (target == "debug") refuse("it is compiled for debugging (-G)");
      if (target.starts_with("sm_"))
        module_.chip = leading_number(target.substr(3));
      else if (!target.starts_with("texmode_"))
        refuse_text(target);
    } while (in_.skip(","));
    in_.expect(".address_size");
    in_.expect("64");
    module_.header = std::string(in_.since(start)) + '\n';
  }

  bool skip_debugging_information() {
    if (in_.skip(".section")) {
      while (!in_.skip("}")) in_.take();
    } else if (in_.skip(".file")) {
      in_.take(Kind::number);
      in_.take(Kind::string);
      while (in_.skip(",")) in_.take(Kind::number);
    } else if (in_.skip(".loc")) {
      do {
        if (in_.skip("function_name")) in_.take(Kind::name);
        in_.skip("inlined_at");
        while (in_.at(Kind::number) || in_.next() == "+") in_.take();
      } while (in_.skip(","));
    } else {
      return false;
    }
    return true;
  }

  bool skip_pragma() {
    if (!in_.skip(".pragma")) return false;
    do in_.take(Kind::string);
    while (in_.skip(","));
    in_.expect(";");
    return true;
  }

  // Octal and hexadecimal are valid PTX, but no compiler writes sizes so.
  std::uint32_t decimal() {
    const std::string_view text = in_.take(Kind::number);
    std::uint32_t value = 0;
    const std::from_chars_result read = std::from_chars(text.begin(), text.end(), value);
    if (read.ec != std::errc() || read.ptr != text.end() || (text[0] == '0' && text.size() > 1))
      refuse_text(text);
    return value;
  }

  void add(Symbol symbol) {
    const Symbol* earlier = module_.find(symbol.name);
    if (earlier && !earlier->body.empty() && !symbol.body.empty()) refuse_text(symbol.head);
    if (!earlier || !symbol.body.empty() || symbol.has_initializer)
      module_.definitions[symbol.name] = module_.symbols.size();
    module_.symbols.push_back(std::move(symbol));
  }

  Symbol symbol() {
    Symbol symbol;
    const char* start = in_.mark();
    do symbol.qualifiers.push_back(in_.take(Kind::dotted));
    while (in_.at(Kind::dotted) && !symbol.is_function());
    if (symbol.is_function())
      function_head(symbol);
    else
      variable(symbol);
    const bool is_whole = in_.skip(";");
    symbol.head = in_.since(start);
    if (!is_whole && in_.next() == "{") symbol.body = body();
    return symbol;
  }

  void variable(Symbol& symbol) {
    while (!in_.at(Kind::name)) {
      const Lexeme lexeme = in_.take();
      if (lexeme.kind == Kind::dotted) symbol.qualifiers.push_back(lexeme.text);
    }
    symbol.name = in_.take().text;
    while (in_.next() != ";") {
      const Lexeme lexeme = in_.take();
      symbol.has_initializer |= lexeme == "=";
      if (lexeme.kind == Kind::name) symbol.mentions.push_back(lexeme.text);
    }
  }

  void function_head(Symbol& symbol) {
    scopes_ = {};
    scopes_.open();
    parameter_list(symbol);
    symbol.name = in_.take(Kind::name);
    parameter_list(symbol);
    const char* start = in_.mark();
    while (in_.at(Kind::dotted)) {
      if (skip_pragma()) continue;
      symbol.qualifiers.push_back(in_.take().text);
      while (in_.at(Kind::number) || in_.next() == ",") in_.take();
    }
    symbol.tuning = in_.since(start);
  }

  void parameter_list(Symbol& symbol) {
    if (!in_.skip("(") || in_.skip(")")) return;
    do symbol.parameters.push_back(parameter());
    while (in_.skip(","));
    in_.expect(")");
  }

  // Such as `.param .u64 .ptr .global .align 4 x` or `.param .align 8 .b8 x[16]`.
  FormalParameter parameter() {
    bool is_plain = in_.take(Kind::dotted) == ".param";
    bool is_about_the_pointee = false;
    std::uint64_t size = 0;
    std::uint32_t alignment = 1;
    while (in_.at(Kind::dotted)) {
      const std::string_view word = in_.take().text;
      const std::uint32_t bytes = word == ".align" ? decimal() : size_of(word);
      is_about_the_pointee |= word == ".ptr";
      is_plain &= std::has_single_bit(bytes) || word == ".ptr" || word == ".global";
      if (is_about_the_pointee) continue;
      alignment = std::max(alignment, bytes);
      if (word != ".align") size = bytes;
    }
    const LocalId id = scopes_.declare(in_.take(Kind::name));
    if (in_.skip("[")) {
      size *= in_.next() == "]" ? 0 : decimal();
      in_.expect("]");
    }
    return {id, is_plain && size <= UINT32_MAX ? std::uint32_t(size) : 0, alignment};
  }

  std::vector<Statement> body() {
    std::vector<Statement> statements;
    do {
      if (skip_debugging_information()) continue;
      const char* start = in_.mark();
      statements.push_back(statement());
      statements.back().text = in_.since(start);
    } while (scopes_.depth() > 1);
    return statements;
  }

  Statement statement() {
    if (scopes_.depth() > max_scope_depth) in_.refuse_next();
    if (in_.skip("{")) {
      scopes_.open();
      return {.kind = Statement::Kind::brace};
    }
    if (in_.skip("}")) {
      scopes_.close();
      return {.kind = Statement::Kind::brace};
    }
    return in_.at(Kind::dotted) ? directive() : instruction_or_label();
  }

  Statement directive() {
    Statement statement{.kind = Statement::Kind::directive, .opcode = in_.take().text};
    if (statement.is({".reg", ".local", ".shared", ".param"})) {
      while (in_.at(Kind::dotted) || in_.at(Kind::number)) in_.take();
      do declarator();
      while (in_.skip(","));
      in_.expect(";");
    } else {
      statement.operands = operands();
    }
    return statement;
  }

  void declarator() {
    const std::string_view name = in_.take(Kind::name);
    if (in_.skip("<")) {
      scopes_.declare_range(name, decimal());
      in_.expect(">");
      return;
    }
    scopes_.declare(name);
    while (in_.skip("["))
      while (!in_.skip("]")) in_.take();
  }

  Statement instruction_or_label() {
    Statement statement;
    const char* start = in_.mark();
    if (in_.skip("@")) {
      in_.skip("!");
      const Name predicate = name();
      statement.guard = {in_.since(start), {predicate}};
    }
    const std::string_view word = in_.take(Kind::name);
    if (statement.guard.text.empty() && in_.skip(":"))
      return {.kind = Statement::Kind::label, .operands = {{.text = word}}};
    statement.opcode = word;
    while (in_.at(Kind::dotted)) statement.modifiers.push_back(in_.take().text);
    statement.operands = operands();
    return statement;
  }

  std::vector<Operand> operands() {
    std::vector<Operand> list;
    if (in_.skip(";")) return list;
    do list.push_back(operand());
    while (in_.skip(","));
    in_.expect(";");
    return list;
  }

  Operand operand() {
    Operand operand;
    const char* start = in_.mark();
    for (int depth = 0; in_.next() != ";" && (depth > 0 || in_.next() != ",");) {
      if (in_.at(Kind::name)) {
        operand.names.push_back(name());
        continue;
      }
      const std::string_view text = in_.take().text;
      depth += int(is_one_of(text, {"(", "[", "{"})) - int(is_one_of(text, {")", "]", "}"}));
    }
    operand.text = in_.since(start);
    if (operand.text.empty()) in_.refuse_next();
    return operand;
  }

  Name name() {
    const std::string_view text = in_.take(Kind::name);
    return {text, in_.at(Kind::dotted) ? in_.take().text : "", scopes_.find(text)};
  }

  Lexer in_;
  Module module_;
  Scopes scopes_;
};

}  // namespace

Module parse(std::string_view ptx) { return Parser(ptx).module(); }

}  // namespace lull::daemon::cuda::fusion
