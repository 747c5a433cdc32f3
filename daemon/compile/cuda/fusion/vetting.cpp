#include "daemon/compile/cuda/fusion/vetting.hpp"

#include "daemon/compile/cuda/fusion/refusal.hpp"
#include "daemon/compile/cuda/fusion/variables.hpp"
#include "daemon/compile/cuda/fusion/waiting.hpp"

namespace lull::daemon::cuda::fusion {
namespace {

// clang-format off
const std::set<std::string_view> known_instructions{
    // Arithmetic, logic and conversion
    "abs", "add", "addc", "and", "bfe", "bfi", "bfind", "bmsk", "brev", "clz", "cnot", "copysign", "cos", "cvt",
    "div", "dp2a", "dp4a", "ex2", "fma", "fns", "lg2", "lop3", "mad", "mad24", "madc", "max", "min", "mov", "mul",
    "mul24", "neg", "not", "or", "popc", "prmt", "rcp", "rem", "rsqrt", "sad", "selp", "set", "setp", "shf", "shl",
    "shr", "sin", "slct", "sqrt", "sub", "subc", "szext", "tanh", "testp", "xor",
    // Parts of words
    "vabsdiff", "vabsdiff2", "vabsdiff4", "vadd", "vadd2", "vadd4", "vavrg2", "vavrg4", "vmad", "vmax", "vmax2",
    "vmax4", "vmin", "vmin2", "vmin4", "vset", "vset2", "vset4", "vshl", "vshr", "vsub", "vsub2", "vsub4",
    // Memory
    "alloca", "atom", "cp", "createpolicy", "cvta", "fence", "isspacep", "ld", "ldu", "membar", "prefetch",
    "prefetchu", "red", "st", "stackrestore", "stacksave",
    // Within a warp or block
    "activemask", "bar", "barrier", "elect", "ldmatrix", "match", "mbarrier", "mma", "movmatrix", "redux", "shfl",
    "stmatrix", "vote", "wmma",
    // Control
    "bra", "brx", "call", "exit", "nanosleep", "ret", "trap"};

// What a launch's other jobs leave alone, or what differs between plain launches too.
const std::set<std::string_view> known_built_ins{
    "_", "WARP_SZ", "%laneid", "%warpid", "%nwarpid", "%smid", "%nsmid", "%lanemask_eq", "%lanemask_ge",
    "%lanemask_gt", "%lanemask_le", "%lanemask_lt", "%dynamic_smem_size", "%total_smem_size", "%clock",
    "%clock_hi", "%clock64", "%globaltimer", "%globaltimer_hi", "%globaltimer_lo"};
// clang-format on

void check_not_about_clusters(std::string_view word) {
  if (word.find("cluster") != word.npos) refuse("it uses thread block clusters");
}

void check_head(const Symbol& function) {
  for (const std::string_view qualifier : function.qualifiers) {
    check_not_about_clusters(qualifier);
    if (!is_one_of(qualifier, {".visible", ".weak", ".extern", ".entry", ".func", ".noreturn", ".maxntid",
                               ".reqntid", ".minnctapersm", ".maxnctapersm", ".maxnreg"}))
      refuse_text(qualifier);
  }
}

void check_external(std::string_view function) {
  if (is_one_of(function, {"vprintf", "__assertfail"})) return;
  if (function.starts_with("cudaLaunch") || function.starts_with("cudaGetParameterBuffer") ||
      function.starts_with("__cudaCDP"))
    refuse("it launches kernels itself");
  refuse("it calls `{}`, which is not part of the program", function);
}

void check_directive(const Statement& directive) {
  if (directive.is({".callprototype", ".calltargets"}))
    refuse("it uses function pointers or virtual functions");
  if (!directive.is({".reg", ".local", ".shared", ".param", ".pragma", ".branchtargets"}))
    refuse_text(directive.text);
}

void check_operation(const Statement& instruction) {
  check_not_about_clusters(instruction.mnemonic());
  if (instruction.is({"tex", "tld4", "txq", "suld", "sust", "sured", "suq"}))
    refuse("it uses textures or surfaces");
  if (instruction.is({"call"}) && !instruction.callee())
    refuse("it uses function pointers or virtual functions");
  if (!known_instructions.contains(instruction.opcode) || instruction.has({".bulk", ".tensormap", ".mmio"}))
    refuse("it uses the instruction `{}`", instruction.mnemonic());
}

void check_built_in(const Name& name) {
  if (is_one_of(name.text, {"%tid", "%ntid"}) || known_built_ins.contains(name.text)) return;
  if (is_one_of(name.text, {"%ctaid", "%nctaid"})) {
    if (is_one_of(name.component, {".x", ".y", ".z"})) return;
    refuse("it reads `{}` other than by .x, .y or .z", name.text);
  }
  check_not_about_clusters(name.text);
  if (name.text.starts_with("%envreg")) refuse("it uses a cooperative launch's grid group");
  refuse("it reads `{}`, which may differ in a fused launch", name.text);
}

class Vetting {
 public:
  explicit Vetting(const Module& module) : module_(module) {}

  Selection run(const Symbol& kernel) {
    std::vector<const Symbol*> functions;
    reach(kernel);
    while (!pending_.empty()) {
      functions.push_back(pending_.back());
      pending_.pop_back();
      check_function(*functions.back());
    }
    // Last, since the other reasons say more.
    for (const Symbol* function : functions)
      if (may_wait_for_other_blocks(*function))
        refuse("its blocks may wait for each other: a loop polls global memory");
    return reached_;
  }

 private:
  void reach(const Symbol& symbol) {
    if (!reached_.insert(symbol.name).second) return;
    if (symbol.is_function())
      pending_.push_back(&symbol);
    else
      check_can_be_copied(module_, symbol);
  }

  void check_function(const Symbol& function) {
    check_head(function);
    if (function.body.empty()) check_external(function.name);
    for (const Statement& statement : function.body) {
      if (statement.kind == Statement::Kind::directive) check_directive(statement);
      if (statement.kind != Statement::Kind::instruction) continue;
      check_operation(statement);
      for (const Name& name : statement.guard.names) check_name(statement, name);
      for (const Operand& operand : statement.operands) {
        const bool is_label = statement.is({"bra", "brx"}) && &operand == &statement.operands.back();
        if (is_label) continue;
        for (const Name& name : operand.names) check_name(statement, name);
      }
    }
  }

  void check_name(const Statement& instruction, const Name& name) {
    if (name.local != LocalId::none) return;
    const Symbol* symbol = module_.find(name.text);
    if (!symbol) return check_built_in(name);
    if (symbol->is({".entry"})) refuse("it launches kernels itself");
    if (symbol->is_function() && &name != instruction.callee())
      refuse("it uses function pointers or virtual functions");
    reach(*symbol);
  }

  const Module& module_;
  Selection reached_;
  std::vector<const Symbol*> pending_;
};

}  // namespace

Selection vet(const Module& module, std::string_view kernel) {
  const Symbol* entry = module.find(kernel);
  if (!entry || !entry->is({".entry"}) || entry->body.empty()) refuse("its PTX does not define it");
  return Vetting(module).run(*entry);
}

}  // namespace lull::daemon::cuda::fusion
