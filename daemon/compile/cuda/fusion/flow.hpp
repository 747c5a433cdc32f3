// Where values can go inside one function. The order of statements is ignored, so the answer may be too wide
// but is never too narrow.
#pragma once

#include <functional>
#include <set>

#include "daemon/compile/cuda/fusion/module.hpp"

namespace lull::daemon::cuda::fusion {

using Locals = std::set<LocalId>;
using StatementTest = std::function<bool(const Statement&)>;

// The results of all statements that `start` a flow, and of all that `pass` it on from one of their sources.
Locals follow(const Symbol& function, const StatementTest& starts, const StatementTest& passes);

bool mentions(const Operand& operand, const Locals& locals);
bool reads(const Statement& statement, const Locals& locals);

}  // namespace lull::daemon::cuda::fusion
