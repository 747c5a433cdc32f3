#include "daemon/compile/cuda/ptx.hpp"

#include "daemon/compile/cuda/fusion/contraction.hpp"
#include "daemon/compile/cuda/fusion/rewriter.hpp"
#include "daemon/compile/cuda/fusion/vetting.hpp"
#include "tests/fuzz/compiled_samples.hpp"
#include "tests/fuzz/target.hpp"

namespace lull::fuzz {
namespace {

using namespace daemon::cuda;
using namespace daemon::cuda::fusion;

// The steps of `fuse`, without an assembler.
void decode(std::string_view input) {
  const std::vector<Signature> kernels = read_ptx_signatures(input);
  const std::string symbol = kernels.empty() ? "k" : kernels[0].symbol;
  const Module original = parse(input);
  const Selection selection = vet(original, symbol);
  const daemon::FusedKernel table = lay_out_table(original, *original.find(symbol), 8192);
  require(table.rows * std::uint64_t(table.row_bytes) <= 8192, "the table has room for its rows");
  for (std::size_t index = 0; index < table.offsets.size(); ++index)
    require(std::uint64_t(table.offsets[index]) + table.sizes[index] <= table.row_bytes,
            "a parameter lies in its row");

  const std::vector<Edits> guesses = guess_contractions(original, selection);
  const std::string text =
      original.header + print(original, selection, guesses.empty() ? Edits() : guesses[0]);
  const Module module = parse(text);
  print(module, selection, redirect_to_table(module, vet(module, symbol), table, 3));
}

Inputs seeds() {
  Inputs all{R"(.version 8.1
.target sm_75
.address_size 64
.visible .entry k(.param .u64 .ptr .global .align 4 out, .param .align 8 .b8 pair[16]) .reqntid 8, 1, 1 {
  .reg .u64 at; .reg .f32 %f<3>; .reg .u32 z; .reg .pred p;
  ld.param.u64 at, [out]; ld.param.f32 %f0, [pair+4];  // a comment
again:
  { .reg .f32 t; mul.f32 t, %f0, 0f3F800000; add.f32 %f1, t, %f0; }
  mov.u32 z, %ctaid.z; setp.eq.u32 p, z, 7;
  @!p bra done;
  st.global.f32 [at], %f1;
done:
  ret;
})"};
  for (const daemon::Binary& binary : compiled_samples()) all.push_back(binary.ptx);
  return all;
}

const Target target("ptx", decode, seeds);

}  // namespace
}  // namespace lull::fuzz
