#include "daemon/compile/cuda/fusion/variables.hpp"

#include "daemon/compile/cuda/fusion/flow.hpp"
#include "daemon/compile/cuda/fusion/refusal.hpp"

namespace lull::daemon::cuda::fusion {
namespace {

bool names(const Operand& operand, const Symbol& variable) {
  return std::ranges::any_of(operand.names, [&](const Name& name) {
    return name.local == LocalId::none && name.text == variable.name;
  });
}

bool names(const Statement& statement, const Symbol& variable) {
  return std::ranges::any_of(statement.operands, [&](const Operand& each) { return names(each, variable); });
}

bool derives_an_address(const Statement& statement) {
  if (statement.is({"st"})) return statement.has({".param"});
  return statement.is({"mov", "cvta", "add", "sub", "mad", "selp"});
}

bool prints(const Statement& statement) {
  return statement.callee() && is_one_of(statement.callee()->text, {"vprintf", "__assertfail"});
}

// Whether the function does nothing with the variable's address but load from it and print what is there.
bool only_reads(const Symbol& function, const Symbol& variable) {
  const auto names_it = [&](const Statement& statement) { return names(statement, variable); };
  if (std::ranges::none_of(function.body, names_it)) return true;
  const Locals addresses = follow(
      function, [&](const Statement& each) { return derives_an_address(each) && names_it(each); },
      derives_an_address);
  const auto is_returned = [&](const FormalParameter& each) { return addresses.contains(each.id); };
  if (std::ranges::any_of(function.parameters, is_returned)) return false;

  // printf takes a literal for `%s` through an array on the stack. C++ forbids writing to a literal.
  const bool may_be_on_the_stack =
      variable.name.starts_with("$str") && std::ranges::any_of(function.body, prints);
  return std::ranges::all_of(function.body, [&](const Statement& statement) {
    if (!names_it(statement) && !reads(statement, addresses)) return true;
    if (statement.is({"ld", "ldu"})) return !statement.has({".param"});
    if (statement.is({"st"}) && statement.has({".local"})) return may_be_on_the_stack;
    return derives_an_address(statement) || statement.is({"setp", "prefetch"}) || prints(statement);
  });
}

bool is_only_read(const Module& module, const Symbol& variable) {
  return std::ranges::all_of(module.symbols, [&](const Symbol& symbol) {
    return std::ranges::count(symbol.mentions, variable.name) == 0 && only_reads(symbol, variable);
  });
}

}  // namespace

void check_can_be_copied(const Module& module, const Symbol& variable) {
  if (variable.is({".tex", ".texref", ".samplerref", ".surfref"})) refuse("it uses textures or surfaces");
  if (!variable.is({".shared", ".global", ".const"})) refuse_text(variable.head);
  if (!variable.mentions.empty())
    refuse("it uses `{}`, which holds the address of a function or variable", variable.name);
  if (variable.is({".shared"})) return;

  // Constant memory is there to be set from outside, except for the tables of the math library.
  if (variable.is({".const"}) && !variable.name.starts_with("__cudart_"))
    refuse("it uses the __constant__ variable `{}`", variable.name);
  if (!variable.has_initializer || variable.is({".managed"}) || !is_only_read(module, variable))
    refuse("it uses the __device__ variable `{}`, which may be written or have its address kept",
           variable.name);
}

}  // namespace lull::daemon::cuda::fusion
