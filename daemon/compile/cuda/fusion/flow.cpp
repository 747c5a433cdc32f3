#include "daemon/compile/cuda/fusion/flow.hpp"

namespace lull::daemon::cuda::fusion {

Locals follow(const Symbol& function, const StatementTest& starts, const StatementTest& passes) {
  std::vector<const Operand*> pending;
  std::multimap<LocalId, const Operand*> results_by_source;
  for (const Statement& statement : function.body) {
    const Operand* result = statement.result();
    if (!result) continue;
    if (starts(statement)) pending.push_back(result);
    if (!passes(statement)) continue;
    for (const Operand& source : statement.sources())
      for (const Name& name : source.names) results_by_source.emplace(name.local, result);
  }

  Locals reached;
  while (!pending.empty()) {
    const Operand* result = pending.back();
    pending.pop_back();
    for (const Name& name : result->names) {
      if (name.local == LocalId::none || !reached.insert(name.local).second) continue;
      for (auto [next, end] = results_by_source.equal_range(name.local); next != end; ++next)
        pending.push_back(next->second);
    }
  }
  return reached;
}

bool mentions(const Operand& operand, const Locals& locals) {
  return std::ranges::any_of(operand.names, [&](const Name& name) { return locals.contains(name.local); });
}

bool reads(const Statement& statement, const Locals& locals) {
  return std::ranges::any_of(statement.sources(),
                             [&](const Operand& each) { return mentions(each, locals); });
}

}  // namespace lull::daemon::cuda::fusion
