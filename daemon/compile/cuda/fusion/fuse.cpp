#include "daemon/compile/cuda/fusion/fuse.hpp"

#include "daemon/compile/cuda/elf_file.hpp"
#include "daemon/compile/cuda/fusion/contraction.hpp"
#include "daemon/compile/cuda/fusion/refusal.hpp"
#include "daemon/compile/cuda/fusion/rewriter.hpp"
#include "daemon/compile/cuda/fusion/vetting.hpp"

namespace lull::daemon::cuda::fusion {
namespace {

constexpr std::uint32_t max_grid_z = 65535;

// The instructions and literal constants of the selected functions, by section.
std::map<std::string, std::string> machine_code(const std::string& image, const Selection& selection) {
  const ElfFile file(image, "the kernel's image");
  std::map<std::string, std::string> code;
  for (const Elf64_Shdr& section : file.sections()) {
    const std::string_view name = file.string_at(file.header().e_shstrndx, section.sh_name);
    for (const std::string_view kind : {".text.", ".nv.constant2."})
      if (name.starts_with(kind) && selection.contains(name.substr(kind.size())))
        code.emplace(name, file.content(section));
  }
  file.require(!code.empty());
  return code;
}

// PTX without a header that computes what `image` does, whatever the assembler would like to contract.
std::string with_rounding_fixed(const Module& module, const Selection& selection, const std::string& image,
                                const Assembler& assemble) {
  const std::vector<Edits> guesses = guess_contractions(module, selection);
  if (guesses.empty()) return print(module, selection, {});

  Selection everything;
  for (const Symbol& symbol : module.symbols) everything.insert(symbol.name);
  const auto plain = machine_code(image, selection);
  const auto is_right = [&](const Edits& guess, const Selection& assembled) {
    return machine_code(assemble(module.header, print(module, assembled, guess)), selection) == plain;
  };
  // The kernel alone is quicker to assemble, but the rest of the module can move its tables.
  for (const Edits& guess : guesses)
    if (is_right(guess, selection) || (everything != selection && is_right(guess, everything)))
      return print(module, selection, guess);
  refuse(
      "it might round differently: the assembler chose which products and sums to merge. "
      "Write fma() or compile with --fmad=false");
}

}  // namespace

FusedKernel fuse(const Binary& binary, const std::string& symbol, std::uint32_t grid_z,
                 std::uint32_t table_bytes, const Assembler& assemble) {
  if (binary.ptx.empty()) refuse("it came as a cubin, which has no PTX to rewrite");
  if (grid_z == 0 || grid_z > max_grid_z / 2)
    refuse("its grid has {} blocks along z, and two jobs' must fit in {}", grid_z, max_grid_z);
  const Module original = parse(binary.ptx);
  const Selection selection = vet(original, symbol);
  FusedKernel fused = lay_out_table(original, *original.find(symbol), table_bytes);
  try {
    const std::string ptx =
        original.header + with_rounding_fixed(original, selection, binary.image, assemble);
    const Module module = parse(ptx);
    const Edits edits = redirect_to_table(module, vet(module, symbol), fused, grid_z);
    fused.image = assemble(module.header, print(module, selection, edits));
  } catch (const Error& error) {
    if (error.code() != ErrorCode::compile_failed) throw;
    refuse("its rewritten PTX does not assemble: {}", error.what());
  }
  return fused;
}

}  // namespace lull::daemon::cuda::fusion
