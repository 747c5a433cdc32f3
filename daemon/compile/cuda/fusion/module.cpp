#include "daemon/compile/cuda/fusion/module.hpp"

namespace lull::daemon::cuda::fusion {

bool Statement::has(Words wanted) const {
  return std::ranges::any_of(
      modifiers, [&](std::string_view each) { return is_one_of(each.substr(0, each.find(':')), wanted); });
}

std::string Statement::mnemonic() const {
  std::string whole(opcode);
  for (const std::string_view modifier : modifiers) whole += modifier;
  return whole;
}

const Operand* Statement::result() const {
  if (kind != Kind::instruction || operands.empty()) return nullptr;
  const Operand* first = operands.data();
  if (first->is_address()) return is({"st"}) && has({".param"}) ? first : nullptr;
  if (is({"call"})) return first->text.starts_with('(') ? first : nullptr;
  if (is({"bar", "barrier"})) return has({".red"}) ? first : nullptr;
  return is({"bra", "brx", "nanosleep", "stackrestore"}) ? nullptr : first;
}

const Name* Statement::callee() const {
  if (!is({"call"}) || sources().empty() || sources()[0].names.size() != 1) return nullptr;
  const Name& name = sources()[0].names[0];
  return name.local == LocalId::none ? &name : nullptr;
}

bool Symbol::is(Words wanted) const {
  return std::ranges::any_of(qualifiers, [&](std::string_view each) { return is_one_of(each, wanted); });
}

const FormalParameter* Symbol::parameter(LocalId id) const {
  const auto found = std::ranges::find(parameters, id, &FormalParameter::id);
  return found == parameters.end() ? nullptr : &*found;
}

const Symbol* Module::find(std::string_view name) const {
  const auto found = definitions.find(name);
  return found == definitions.end() ? nullptr : &symbols[found->second];
}

std::string Module::unused_prefix() const {
  for (int number = 0;; ++number) {
    std::string prefix = "lull" + std::to_string(number) + '_';
    if (text.find(prefix) == text.npos) return prefix;
  }
}

std::string print(const Module& module, const Selection& selection, const Edits& edits) {
  std::string ptx = module.pragmas;
  const auto add_line = [&](std::string_view text) {
    const auto edit = edits.find(text.data());
    ptx.append(edit == edits.end() ? text : edit->second) += '\n';
  };
  for (const Symbol& symbol : module.symbols) {
    if (!selection.contains(symbol.name)) continue;
    add_line(symbol.head);
    for (const Statement& statement : symbol.body) add_line(statement.text);
  }
  return ptx;
}

}  // namespace lull::daemon::cuda::fusion
