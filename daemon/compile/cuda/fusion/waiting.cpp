#include "daemon/compile/cuda/fusion/waiting.hpp"

#include "daemon/compile/cuda/fusion/flow.hpp"

namespace lull::daemon::cuda::fusion {
namespace {

using Statements = std::set<const Statement*>;

bool always(const Statement& /*statement*/) { return true; }

// Each statement of a cycle lies between some backward branch and its target. Nested scopes may reuse a
// label, so the first of each name stands for all.
Statements in_loops(const Symbol& function) {
  const std::vector<Statement>& body = function.body;
  std::map<std::string_view, std::size_t> labels;
  std::vector<std::size_t> loop_ends(body.size());  // by where the loop starts
  // A caller may repeat a function, and a table of branches may lead anywhere.
  bool is_all_one_loop = !function.is({".entry"});
  for (std::size_t at = 0; at < body.size(); ++at) {
    if (body[at].kind == Statement::Kind::label) labels.emplace(body[at].operands[0].text, at);
    is_all_one_loop |= body[at].is({"brx"});
    if (!body[at].is({"bra"}) || body[at].operands.empty()) continue;
    if (const auto target = labels.find(body[at].operands[0].text); target != labels.end())
      loop_ends[target->second] = at + 1;
  }

  Statements repeated;
  std::size_t end = is_all_one_loop ? body.size() : 0;
  for (std::size_t at = 0; at < body.size(); ++at) {
    end = std::max(end, loop_ends[at]);
    if (at < end) repeated.insert(&body[at]);
  }
  return repeated;
}

// A counter hands out a new value each time, so nobody waits on it.
bool draws_a_ticket(const Statement& atomic) {
  const char first = atomic.operands[2].text[0];
  return atomic.has({".inc", ".dec"}) || (atomic.has({".add"}) && first >= '1' && first <= '9');
}

// The usual way to build an atomic operation: try again with the value that was seen. It needs nobody's help.
bool retries_an_update(const Symbol& function, const Statement& atomic) {
  if (!atomic.has({".cas"}) || atomic.operands.size() != 4) return false;
  const Operand& expected = atomic.operands[2];
  const auto is_it = [&](const Statement& each) { return &each == &atomic; };
  return expected.text != atomic.operands[3].text && mentions(expected, follow(function, is_it, always));
}

bool sees_other_blocks(const Symbol& function, const Statement& statement, bool is_fenced) {
  if (statement.has({".shared", ".local", ".param", ".const", ".nc"})) return false;
  if (statement.is({"ld"}))
    return is_fenced || statement.has({".volatile", ".relaxed", ".acquire", ".cv", ".cg"});
  return statement.is({"atom"}) && statement.operands.size() >= 3 && !draws_a_ticket(statement) &&
         !retries_an_update(function, statement);
}

// Values are not followed through memory or calls, so those count as well.
bool may_steer(const Statement& statement, const Locals& values) {
  if (statement.is({"bra", "ret", "exit"})) return mentions(statement.guard, values);
  const bool hands_on =
      statement.is({"brx", "call"}) || (statement.is({"st"}) && !statement.has({".global"}));
  return hands_on && reads(statement, values);
}

}  // namespace

bool may_wait_for_other_blocks(const Symbol& function) {
  const Statements repeated = in_loops(function);
  // A fence makes even an ordinary load read memory again.
  const bool is_fenced = std::ranges::any_of(repeated, [](const Statement* each) {
    return each->is({"membar", "fence", "nanosleep"});
  });
  const auto polls = [&](const Statement& each) {
    return repeated.contains(&each) && sees_other_blocks(function, each, is_fenced);
  };
  const Locals polled = follow(function, polls, always);
  return std::ranges::any_of(repeated, [&](const Statement* each) { return may_steer(*each, polled); });
}

}  // namespace lull::daemon::cuda::fusion
