#include "daemon/compile/cuda/fusion/contraction.hpp"

#include <fmt/core.h>

#include <array>

#include "daemon/compile/cuda/fusion/flow.hpp"

namespace lull::daemon::cuda::fusion {
namespace {

struct Habit {
  bool contracts = true;
  bool crosses_branches = true;
  bool prefers_left = true;  // when both terms are products
};

// The first is what ptxas nearly always does, and the last what it does when told not to contract.
constexpr std::array<Habit, 4> habits{
    {{}, {.crosses_branches = false}, {.prefers_left = false}, {.contracts = false}}};

bool is_floating(const Statement& statement) {
  return statement.has({".f16", ".f16x2", ".bf16", ".bf16x2", ".f32", ".f32x2", ".f64"});
}

bool is_unrounded(const Statement& statement, Words opcodes) {
  return statement.is(opcodes) && statement.operands.size() == 3 && is_floating(statement) &&
         !statement.has({".rn", ".rz", ".rm", ".rp"});
}

bool is_sum(const Statement& statement) { return is_unrounded(statement, {"add", "sub"}); }

bool is_negation(const Statement& statement) {
  return statement.is({"neg"}) && statement.operands.size() == 2 && is_floating(statement);
}

// Assembles to a reciprocal and a `mul`.
bool is_quick_division(const Statement& statement) {
  return statement.operands.size() == 3 && statement.mnemonic() == "div.approx.ftz.f32";
}

// What may hold the result of a `mul` once the assembler has expanded approximations, inlined calls and kept
// the stack in registers.
Locals possible_products(const Symbol& function) {
  const auto is_argument = [&](const Operand& address) {
    return !address.names.empty() && function.parameter(address.names[0].local);
  };
  const auto starts = [&](const Statement& each) {
    if (each.is({"ld"}))
      return !each.has({".global", ".shared", ".const"}) &&
             !(function.is({".entry"}) && is_argument(each.operands.back()));
    return is_unrounded(each, {"mul"}) || each.has({".approx", ".full"}) || each.is({"call"}) ||
           (!function.is({".entry"}) && std::ranges::any_of(each.sources(), is_argument));
  };
  const auto passes = [](const Statement& each) {
    const bool rounds = each.is({"add", "sub", "mul", "fma", "mad"}) && is_floating(each);
    return !rounds && !each.is({"ld", "atom", "shfl", "setp"});
  };
  Locals products = follow(function, starts, passes);
  if (!function.is({".entry"}))
    for (const FormalParameter& parameter : function.parameters) products.insert(parameter.id);
  return products;
}

// Such as ".ftz.f32".
std::string flavor(const Statement& statement) {
  return statement.mnemonic().substr(statement.opcode.size());
}

std::string_view register_type(const Statement& statement) {
  if (statement.has({".f16", ".bf16"})) return ".b16";
  if (statement.has({".f16x2", ".bf16x2"})) return ".b32";
  return statement.has({".f32x2"}) ? ".b64" : statement.modifiers.back();
}

// One side of a sum.
struct Term {
  const Statement* product = nullptr;  // null unless it can be contracted
  bool is_negated = false;
};

class Speller {
 public:
  Speller(const Symbol& function, std::string prefix)
      : function_(function), prefix_(std::move(prefix)), products_(possible_products(function)) {
    for (const Statement& statement : function.body) {
      if (const Operand* result = statement.result())
        for (const Name& name : result->names) writers_.emplace(name.local, &statement);
      if (is_sum(statement) || is_negation(statement)) continue;
      for (const Operand& source : statement.sources())
        for (const Name& name : source.names) needed_rounded_.insert(name.local);
    }
    for (const Statement& statement : function.body)
      if (is_negation(statement) && mentions(statement.operands[0], needed_rounded_))
        needed_rounded_.insert(statement.operands[1].sole_local());
  }

  void spell_out(const Habit& habit, Edits& edits) const {
    std::string registers;
    const Statement* last_branch = function_.body.data();
    for (const Statement& statement : function_.body) {
      if (statement.kind == Statement::Kind::label || statement.is({"bra", "brx"})) last_branch = &statement;
      if (!is_sum(statement) || !reads(statement, products_)) continue;
      const auto suits = [&](int side) {
        const Statement* product = term_of(statement, side).product;
        return habit.contracts && product && (habit.crosses_branches || product > last_branch);
      };
      const int preferred = habit.prefers_left ? 1 : 2;
      const int side = suits(preferred) ? preferred : 3 - preferred;
      const Statement* product = suits(side) ? term_of(statement, side).product : nullptr;
      edits[statement.text.data()] = product ? contracted(statement, side) : rounded(statement);
      if (product && edits.emplace(product->text.data(), keeping_factors(*product)).second)
        registers += fmt::format("\n.reg {0} {1}a, {1}b;", register_type(*product), factors_of(*product));
    }
    if (!registers.empty()) edits[function_.body[0].text.data()] = '{' + registers;
  }

 private:
  // The assembler contracts a product only if it then has no need to compute it alone.
  const Statement* foldable_writer(const Operand& operand) const {
    const LocalId value = operand.sole_local();
    if (value == LocalId::none || writers_.count(value) != 1 || needed_rounded_.contains(value))
      return nullptr;
    const Statement* writer = writers_.find(value)->second;
    return writer->guard.text.empty() ? writer : nullptr;
  }

  Term term_of(const Statement& sum, int side) const {
    const Statement* writer = foldable_writer(sum.operands[side]);
    const bool is_negated = writer && is_negation(*writer);
    if (is_negated) writer = foldable_writer(writer->operands[1]);
    if (!writer || !(is_unrounded(*writer, {"mul"}) || is_quick_division(*writer))) return {};
    const bool is_alike = writer->modifiers.back() == sum.modifiers.back() &&
                          writer->has({".ftz"}) == sum.has({".ftz"}) && !writer->has({".sat"});
    return is_alike ? Term{writer, is_negated} : Term();
  }

  bool is_constant(const Operand& operand) const {
    if (operand.names.empty()) return true;
    if (writers_.count(operand.sole_local()) != 1) return false;
    const Statement& writer = *writers_.find(operand.sole_local())->second;
    return writer.is({"mov"}) && writer.operands.back().names.empty();
  }

  std::string factors_of(const Statement& product) const {
    return fmt::format("%{}{}", prefix_, &product - function_.body.data());
  }

  // By the time of the sum, the factors' own registers may be overwritten or out of scope.
  std::string keeping_factors(const Statement& product) const {
    // With `rcp`, the code would be the same but for the choice of registers.
    const std::string second =
        is_quick_division(product) ? "div.approx.ftz.f32 {1}b, 0f3F800000, {3};" : "mov{0} {1}b, {3};";
    return fmt::format(fmt::runtime("mov{0} {1}a, {2}; " + second + " {4}"), register_type(product),
                       factors_of(product), product.operands[1].text, product.operands[2].text, product.text);
  }

  std::string contracted(const Statement& sum, int side) const {
    std::string negations;
    const auto with_sign = [&](std::string_view value, bool is_negative, std::string_view role) {
      if (!is_negative) return std::string(value);
      std::string negated = fmt::format("%{}{}", prefix_, role);
      negations += fmt::format(".reg {0} {1}; neg{2} {1}, {3}; ", register_type(sum), negated,
                               sum.modifiers.back(), value);
      return negated;
    };
    const Term term = term_of(sum, side);
    const std::string factors = factors_of(*term.product);
    const bool subtracts = sum.is({"sub"});
    const bool is_negative = term.is_negated != (subtracts && side == 2);
    // Where the assembler puts the sign.
    const bool is_in_second = is_constant(term.product->operands[2]);
    const std::string first = with_sign(factors + 'a', is_negative && !is_in_second, "first");
    const std::string second = with_sign(factors + 'b', is_negative && is_in_second, "second");
    const std::string addend = with_sign(sum.operands[3 - side].text, subtracts && side == 1, "addend");
    return fmt::format("{{ {}{} fma.rn{} {}, {}, {}, {}; }}", negations, sum.guard.text, flavor(sum),
                       sum.operands[0].text, first, second, addend);
  }

  static std::string rounded(const Statement& sum) {
    return fmt::format("{} {}.rn{} {}, {}, {};", sum.guard.text, sum.opcode, flavor(sum),
                       sum.operands[0].text, sum.operands[1].text, sum.operands[2].text);
  }

  const Symbol& function_;
  std::string prefix_;
  Locals products_;
  Locals needed_rounded_;
  std::multimap<LocalId, const Statement*> writers_;
};

}  // namespace

std::vector<Edits> guess_contractions(const Module& module, const Selection& selection) {
  const std::string prefix = module.unused_prefix();
  std::vector<Speller> functions;
  for (const std::string_view name : selection) functions.emplace_back(*module.find(name), prefix);

  std::vector<Edits> guesses;
  for (const Habit& habit : habits) {
    Edits guess;
    for (const Speller& function : functions) function.spell_out(habit, guess);
    if (!guess.empty() && std::ranges::count(guesses, guess) == 0) guesses.push_back(std::move(guess));
  }
  return guesses;
}

}  // namespace lull::daemon::cuda::fusion
