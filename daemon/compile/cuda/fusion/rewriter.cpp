#include "daemon/compile/cuda/fusion/rewriter.hpp"

#include "daemon/compile/cuda/fusion/refusal.hpp"

namespace lull::daemon::cuda::fusion {
namespace {

constexpr std::uint32_t least_alignment = 4;  // also the size of a row that holds nothing
constexpr std::uint32_t alignment_of_parameter_space = 16;

std::uint64_t round_up(std::uint64_t size, std::uint64_t unit) { return (size + unit - 1) / unit * unit; }

std::uint32_t row_alignment(const Symbol& kernel) {
  std::uint32_t alignment = least_alignment;
  for (const FormalParameter& parameter : kernel.parameters)
    alignment = std::max(alignment, parameter.alignment);
  return alignment;
}

// The target is not raised for a larger table, since it decides such things as how warps reconverge. Nor is
// the version, which the assembler may not know.
std::uint32_t parameter_space(const Module& module) {
  return module.version >= 81 && module.chip >= 70 ? 32764 : 4096;
}

bool is_along_z(const Name& name) {
  return name.local == LocalId::none && name.component == ".z" && is_one_of(name.text, {"%ctaid", "%nctaid"});
}

// Parameter space is reached by a load that names the parameter, or through an address taken from its name.
bool can_use_a_parameter(const Statement& statement, const Operand& operand) {
  if (statement.operands.size() < 2 || &operand != &statement.operands[1] || operand.names.size() != 1)
    return false;
  if (statement.is({"ld"})) return statement.has({".param"}) && operand.is_address();
  const bool takes_address = statement.is({"mov"}) ||
                             (statement.is({"cvta"}) && statement.has({".param"}) && !statement.has({".to"}));
  return takes_address && statement.has({".u64", ".b64", ".s64"}) && operand.sole_local() != LocalId::none;
}

class Redirection {
 public:
  Redirection(const Module& module, const FusedKernel& table, std::uint32_t grid_z)
      : kernel_(*module.find(table.symbol)),
        table_(table),
        grid_z_(grid_z),
        prefix_(module.unused_prefix()) {}

  void edit(const Symbol& function, Edits& edits) const {
    for (const Statement& statement : function.body)
      if (std::string text = redirected(function, statement); !text.empty())
        edits[statement.text.data()] = std::move(text);
    if (&function != &kernel_) return;
    edits[kernel_.head.data()] = head();
    edits[kernel_.body[0].text.data()] = opening();
  }

 private:
  std::string head() const {
    return fmt::format(".visible .entry {}(.param .align {} .b8 {}table[{}])\n{}", kernel_.name,
                       row_alignment(kernel_), prefix_, table_.rows * table_.row_bytes, kernel_.tuning);
  }

  // Declares and sets the register `job`. The assembler would take a dozen instructions to divide, and the
  // reciprocal is exact for numbers of 16 bits.
  std::string find_job() const {
    std::string code = fmt::format(".reg .b32 %{0}job; mov.u32 %{0}job, %ctaid.z;", prefix_);
    if (grid_z_ > 1)
      code += fmt::format(" mul.hi.u32 %{0}job, %{0}job, {1};", prefix_, UINT32_MAX / grid_z_ + 1);
    return code;
  }

  std::string opening() const {
    return fmt::format(
        "{{ {1} .reg .b64 %{0}row; mov.u64 %{0}row, {0}table; mad.wide.u32 %{0}row, %{0}job, {2}, %{0}row;",
        prefix_, find_job(), table_.row_bytes);
  }

  // Empty if the statement can stay as it is.
  std::string redirected(const Symbol& function, const Statement& statement) const {
    for (const Operand& operand : statement.operands) {
      for (const Name& name : operand.names) {
        if (is_along_z(name)) return with_own_z(statement, name);
        const FormalParameter* parameter = &function == &kernel_ ? kernel_.parameter(name.local) : nullptr;
        if (!parameter) continue;
        if (!can_use_a_parameter(statement, operand)) refuse_text(statement.text);
        return with_own_argument(statement, name, table_.offsets[parameter - kernel_.parameters.data()]);
      }
    }
    return "";
  }

  std::string with_own_argument(const Statement& statement, const Name& name, std::uint32_t offset) const {
    const std::string_view before(statement.text.begin(), name.text.begin());
    const std::string_view after(name.text.end(), statement.text.end());
    return fmt::format("{{ .reg .b64 %{0}at; add.u64 %{0}at, %{0}row, {1}; {2}%{0}at{3} }}", prefix_, offset,
                       before, after);
  }

  std::string with_own_z(const Statement& statement, const Name& name) const {
    const bool is_plain_read = statement.is({"mov", "cvt"}) && statement.operands.size() == 2 &&
                               statement.operands[1].names.size() == 1 &&
                               statement.operands[1].text.data() == name.text.data() &&
                               statement.operands[1].text.end() == name.component.end();
    if (!is_plain_read) refuse_text(statement.text);
    // Old PTX reads these registers as 16 bits.
    const bool narrows = statement.is({"mov"}) && statement.has({".u16", ".s16", ".b16"});
    const std::string value =
        name.text == "%ctaid"
            ? fmt::format("{1} mov.u32 %{0}z, %ctaid.z; mad.lo.s32 %{0}z, %{0}job, -{2}, %{0}z;", prefix_,
                          find_job(), grid_z_)
            : fmt::format("mov.u32 %{}z, {};", prefix_, grid_z_);
    // A zero that the assembler cannot foresee. It would compute approximate functions of a constant itself,
    // and not to the same bits as the chip.
    return fmt::format(
        "{{ .reg .b32 %{0}z, %{0}zero; {1} mov.u32 %{0}zero, %nctaid.z; shr.u32 %{0}zero, %{0}zero, 31; "
        "add.u32 %{0}z, %{0}z, %{0}zero; {2} {3} {4}, %{0}z; }}",
        prefix_, value, statement.guard.text, narrows ? "cvt.u16.u32" : statement.mnemonic(),
        statement.operands[0].text);
  }

  const Symbol& kernel_;
  const FusedKernel& table_;
  std::uint32_t grid_z_;
  std::string prefix_;
};

}  // namespace

FusedKernel lay_out_table(const Module& module, const Symbol& kernel, std::uint32_t table_bytes) {
  FusedKernel table{.symbol = std::string(kernel.name)};
  std::uint64_t end = 0;
  for (const FormalParameter& parameter : kernel.parameters) {
    if (parameter.size == 0) refuse("its parameter {} is not plain data", table.sizes.size() + 1);
    end = round_up(end, parameter.alignment);
    table.offsets.push_back(end);
    table.sizes.push_back(parameter.size);
    end += parameter.size;
  }

  const std::uint32_t alignment = row_alignment(kernel);
  const std::uint64_t row_bytes = round_up(std::max<std::uint64_t>(end, 1), alignment);
  const std::uint32_t space = parameter_space(module);
  const std::uint32_t padding = alignment > alignment_of_parameter_space ? std::min(alignment, space) : 0;
  const std::uint32_t room = std::min(table_bytes, space - padding);
  if (room / row_bytes < 2)
    refuse("its arguments take {} bytes, and two jobs' must fit in {}", row_bytes, room);
  table.row_bytes = row_bytes;
  table.rows = room / row_bytes;
  return table;
}

Edits redirect_to_table(const Module& module, const Selection& selection, const FusedKernel& table,
                        std::uint32_t grid_z) {
  const Redirection redirection(module, table, grid_z);
  Edits edits;
  for (const std::string_view name : selection) redirection.edit(*module.find(name), edits);
  return edits;
}

}  // namespace lull::daemon::cuda::fusion
