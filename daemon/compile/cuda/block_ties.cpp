#include "daemon/compile/cuda/block_ties.hpp"

#include "daemon/compile/cuda/fusion/module.hpp"
#include "daemon/compile/cuda/fusion/refusal.hpp"

namespace lull::daemon::cuda {
namespace {

using namespace fusion;

// A value that changes with the block size: a special register such as "%tid.x", or "start.x" for the index
// of a block's first thread. Empty for any other.
using Term = std::string;

bool is_private_to_a_thread(const Statement& statement) {
  constexpr std::string_view opcodes =
      " abs add addc and bfe bfi bfind bmsk bra brev brx call clz cnot copysign cos cvt cvta div dp2a dp4a "
      "ex2"
      " exit fma ld ldu lg2 lop3 mad mad24 madc max min mov mul mul24 neg not or popc prmt rcp rem ret rsqrt"
      " sad selp set setp shf shl shr sin slct sqrt st sub subc szext tanh testp trap xor ";
  return opcodes.find(' ' + std::string(statement.opcode) + ' ') != opcodes.npos &&
         !statement.has({".shared", ".volatile", ".relaxed", ".acquire", ".release", ".mmio"});
}

[[noreturn]] void refuse_use() {
  refuse("it uses its thread's or block's number or size other than in the global index");
}

// What an instruction makes of terms: another, or none if the block size has cancelled out.
Term combine(const Statement& statement, std::vector<Term> sources) {
  const auto is_plain = [](std::string_view modifier) {
    return is_one_of(modifier, {".lo", ".wide", ".u32", ".s32", ".b32", ".u64", ".s64", ".b64"});
  };
  if (!statement.result() || !std::ranges::all_of(statement.modifiers, is_plain) ||
      std::ranges::count(sources, Term()))
    refuse_use();
  if (statement.is({"mov", "cvt"}) && sources.size() == 1) return sources[0];
  if (sources.size() < 2) refuse_use();
  if (sources[1] < sources[0]) sources[0].swap(sources[1]);
  const Term axis = sources[0].substr(sources[0].find('.'));
  const auto are = [&](Words wanted) {
    return std::ranges::equal(
        sources, wanted, [&](const Term& term, std::string_view name) { return term == Term(name) + axis; });
  };
  if (statement.is({"mul"}) && are({"%ctaid", "%ntid"})) return "start" + axis;
  if ((statement.is({"mul"}) && are({"%nctaid", "%ntid"})) ||
      (statement.is({"add"}) && are({"%tid", "start"})) ||
      (statement.is({"mad"}) && are({"%ctaid", "%ntid", "%tid"})))
    return {};
  refuse_use();
}

// Follows the terms through one function. They may only end in a global index or a global size.
class Terms {
 public:
  void vet(const Symbol& function) {
    for (const Statement& statement : function.body)
      if (const Operand* result = statement.result())
        for (const Name& name : result->names) ++assignments_[name.local];
    // A loop can use a register above the line that assigns it.
    for (std::size_t known = SIZE_MAX; known != terms_.size();) {
      known = terms_.size();
      for (const Statement& statement : function.body)
        if (statement.kind == Statement::Kind::instruction) follow(statement);
    }
  }

 private:
  Term term_of(const Name& name) const {
    if (const auto known = terms_.find(name.local); known != terms_.end()) return known->second;
    if (name.local != LocalId::none || !name.text.starts_with('%')) return {};
    if (!is_one_of(name.text, {"%tid", "%ntid", "%ctaid", "%nctaid"}) || name.component.empty())
      refuse("it uses `{}`", name.text);
    return Term(name.text).append(name.component);
  }

  void follow(const Statement& statement) {
    std::vector<Term> sources;
    for (const Operand& operand : statement.sources()) {
      sources.emplace_back();
      for (const Name& name : operand.names) {
        const Term term = term_of(name);
        if (!term.empty() && operand.text != name.text && operand.text != term) refuse_use();
        sources.back() += term;
      }
    }
    if (std::ranges::all_of(sources, [](const Term& term) { return term.empty(); })) return;
    const Term term = combine(statement, sources);
    if (term.empty()) return;
    const LocalId result = statement.result()->sole_local();
    if (result == LocalId::none || assignments_[result] != 1) refuse_use();
    terms_[result] = term;
  }

  std::map<LocalId, int> assignments_;
  std::map<LocalId, Term> terms_;
};

// Returns the functions that it calls.
std::vector<std::string_view> vet_function(const Module& module, std::string_view name) {
  const Symbol* function = module.find(name);
  if (!function || function->body.empty()) refuse("it calls `{}`", name);
  if (function->tuning.find(".req") != std::string_view::npos ||
      function->tuning.find("cluster") != std::string_view::npos)
    refuse("it names its own block or cluster size");
  std::vector<std::string_view> callees;
  for (const Statement& statement : function->body) {
    if (statement.kind != Statement::Kind::instruction) continue;
    if (!is_private_to_a_thread(statement)) refuse("it uses `{}`", statement.mnemonic());
    if (!statement.is({"call"})) continue;
    if (!statement.callee()) refuse("it calls through a pointer");
    callees.push_back(statement.callee()->text);
  }
  Terms().vet(*function);
  return callees;
}

std::string tie_of(const Module& module, std::string_view kernel) try {
  std::vector<std::string_view> functions{kernel};
  for (std::size_t index = 0; index < functions.size(); ++index)
    for (const std::string_view callee : vet_function(module, functions[index]))
      if (!std::ranges::count(functions, callee)) functions.push_back(callee);
  return {};
} catch (const Error& tie) {
  return tie.what();
}

}  // namespace

std::vector<std::string> find_block_ties(std::string_view ptx, std::span<const Signature> kernels) {
  std::vector<std::string> ties;
  try {
    const Module module = parse(ptx);
    for (const Signature& kernel : kernels) ties.push_back(tie_of(module, kernel.symbol));
  } catch (const Error& unreadable) {
    ties.assign(kernels.size(), unreadable.what());
  }
  return ties;
}

}  // namespace lull::daemon::cuda
