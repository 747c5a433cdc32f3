// PTX that no compiler would write.
#include "tests/fusion/corpus/corpus.hpp"

namespace lull::test::corpus {

// clang-format off
std::vector<Case> hand_written_cases() {
  return {
    {"old_ptx", R"(.version 6.0
.target sm_60
.address_size 64
.entry k(.param .u64 .ptr .global .align 4 out, .param .u32 salt) .reqntid 1, 1, 1 {
  .reg .u16 z, depth; .reg .u32 x, y; .reg .u64 at; .reg .pred is_first;
  mov.u16 z, %ctaid.z;
  mov.u16 depth, 9;
  setp.eq.u16 is_first, z, 0;
  @!is_first mov.u16 depth, %nctaid /* of this job */ .z;
  cvt.u32.u16 y, %ctaid.z;
  ld.param.u64 at, [out]; ld.param.u32 x, [salt];
  mad.wide.u32 at, y, 4, at;
  mad.wide.u16 x, z, depth, x;
  st.global.u32 [at], x;
})", grid({1, 1, 5}, 1), {zeros(5), any_bits()}},

    {"hidden_names", R"(.version 8.1
.target sm_75
.address_size 64
.global .u32 out;
.visible .entry k(.param .u64 out, .param .u32 lull0_table) {
  .reg .u64 %lull0_row, %lull1_at; .reg .u32 %lull0_job, %r<2>;
  ld.param.u64 %lull0_row, [out];
  ld.param.u32 %lull0_job, [lull0_table];  // not ld.param.u32 %r0, [out];
  {
    ld.param.u32 %r1, [lull0_table];
    .reg .u64 out; .reg .u32 lull0_table;
    add.u64 out, %lull0_row, 4;
    not.b32 lull0_table, %r1;
    st.global.u32 [out], lull0_table;
  }
  ld.param.u64 %lull1_at, [out];
  st.global.u32 [%lull1_at], %lull0_job;
})", grid(1, 1), {zeros(2), any_bits()}},

    {"parameter_address", R"(.version 8.1
.target sm_75
.address_size 64
.visible .entry k(.param .u64 out, .param .align 8 .b8 table[64]) {
  .reg .u64 at, entry, anywhere; .reg .u32 i, x, y, z;
  mov.u32 i, %tid.x;
  mov.u64 entry, table;
  mad.wide.u32 entry, i, 4, entry;
  ld.param.u32 x, [entry];
  ld.param.v2.u32 {y, z}, [table + 56];
  mad.lo.u32 x, x, y, z;
  cvta.param.u64 anywhere, table;
  ld.u32 y, [anywhere + 12];
  xor.b32 x, x, y;
  ld.param.u64 at, [out];
  mad.wide.u32 at, i, 4, at;
  st.global.u32 [at], x;
})", grid(1, 16), {zeros(16), any_bits()}},

    {"unrounded_ptx", R"(.version 8.1
.target sm_75
.address_size 64
.visible .entry k(.param .u64 data, .param .f32 a, .param .f32 b) {
  .reg .u64 at; .reg .u32 z; .reg .f32 %f<7>;
  mov.u32 z, %ctaid.z;
  ld.param.u64 at, [data]; ld.param.f32 %f0, [a]; ld.param.f32 %f1, [b];
  mad.wide.u32 at, z, 4, at;
  ld.global.f32 %f2, [at];
  mul.f32 %f3, %f0, %f1;
  mul.f32 %f4, %f2, %f2;
  add.f32 %f5, %f3, %f4;
  st.global.f32 [at], %f5;
})", grid({1, 1, 8}, 1), {floats(8), real(), real()}},

    {"branch_table", R"(.version 8.1
.target sm_75
.address_size 64
.visible .entry k(.param .u64 out, .param .u32 choice) {
  .reg .u64 at; .reg .u32 x;
  ld.param.u32 x, [choice];
  ways: .branchtargets low, high, done;
  brx.idx x, ways;
  low: mov.u32 x, 10; bra done;
  high: mov.u32 x, %nctaid.z;
  done: ld.param.u64 at, [out];
  st.global.u32 [at], x;
})", grid(1, 1), {zeros(1), value(0, 2)}},
  };
}
// clang-format on

}  // namespace lull::test::corpus
