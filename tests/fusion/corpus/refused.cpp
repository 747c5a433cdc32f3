// Kernels that must be launched plainly. Their results do not depend on the order of jobs.
#include "tests/fusion/corpus/corpus.hpp"

namespace lull::test::corpus {
namespace {

// `source` defines `k(uint* data)`.
Case refused(std::string name, std::string reason, std::string source,
             std::vector<std::string> options = {}) {
  return {std::move(name), std::move(source), grid(2, 8), {words(16)}, std::move(options), std::move(reason)};
}

}  // namespace

// clang-format off
std::vector<Case> refused_cases() {
  return {
    refused("device_variable", "__device__ variable `last`", R"(
__device__ uint last;
KERNEL void k(uint* data) { last = data[self()]++; })"),

    refused("table_that_another_kernel_writes", "__device__ variable `table`", R"(
__device__ uint table[] = {1, 2, 3, 4};
KERNEL void other(uint i) { table[i] = 0; }
KERNEL void k(uint* data) { data[self()] += table[data[self()] % 4]; })"),

    refused("constant_variable", "__constant__ variable `weights`", R"(
__constant__ uint weights[] = {1, 2, 3, 4};
KERNEL void k(uint* data) { data[self()] *= weights[data[self()] % 4]; })"),

    refused("function_pointer", "function pointers", R"(
__device__ __noinline__ uint twice(uint x) { return 2 * x; }
__device__ __noinline__ uint square(uint x) { return x * x; }
KERNEL void k(uint* data) {
  uint (*volatile chosen)(uint) = data[self()] & 1 ? twice : square;
  data[self()] = chosen(data[self()]);
})"),

    refused("virtual_function", "address of a function", R"(
struct Base { __device__ virtual uint apply(uint x) const { return x + 1; } };
struct Derived : Base { __device__ uint apply(uint x) const override { return x * 3; } };
KERNEL void k(uint* data) {
  Base base;
  Derived derived;
  const Base* volatile chosen = data[self()] & 1 ? &base : &derived;
  data[self()] = chosen->apply(data[self()]);
})"),

    refused("heap", "calls `", R"(
KERNEL void k(uint* data) {
  if (data[self()]++ % 64 != 0) return;
  void* volatile block = malloc(8);
  free(block);
})"),

    refused("grid_group", "grid group", R"(
#include <cooperative_groups.h>
KERNEL void k(uint* data) {
  const auto grid = cooperative_groups::this_grid();
  if (grid.is_valid()) grid.sync();
  ++data[self()];
})"),

    refused("grid_id", "%gridid", R"(
KERNEL void k(uint* data) {
  unsigned long long id;
  asm("mov.u64 %0, %%gridid;" : "=l"(id));
  data[self()] += id != ~0ull;
})"),

    refused("whole_block_index", "other than by .x, .y or .z", R"(
KERNEL void k(uint* data) {
  uint x, y, z, w;
  asm("mov.v4.u32 {%0, %1, %2, %3}, %%ctaid;" : "=r"(x), "=r"(y), "=r"(z), "=r"(w));
  data[self()] += x + z;
})"),

    refused("texture", "textures", R"(
KERNEL void k(uint* data) {
  data[self()] += gridDim.x > 2 ? tex1Dfetch<uint>(data[0], self()) : 1;
})"),

    refused("unknown_instruction", "`pmevent`", R"(
KERNEL void k(uint* data) { asm volatile("pmevent 1;"); ++data[self()]; })"),

    refused("debugging", "-G", "KERNEL void k(uint* data) { ++data[self()]; }", {"-G"}),

    {"waits_for_a_block", R"(
KERNEL void k(volatile uint* flag, uint* out, uint salt) {
  if (blockIdx.x == 0) *flag = salt | 1;
  for (int patience = 1 << 20; *flag == 0 && patience > 0; --patience) {}
  out[self()] = *flag;
})", grid(2, 1), {zeros(1), zeros(2), any_bits()}, {}, "wait for each other"},

    // The product reaches the sum by a way that the rewriter does not follow.
    {"hidden_contraction", R"(.version 8.1
.target sm_75
.address_size 64
.visible .entry k(.param .u64 data, .param .f32 a) {
  .reg .u64 at; .reg .f32 w, x, y, z;
  ld.param.u64 at, [data]; ld.param.f32 x, [a]; ld.global.f32 y, [at];
  mul.f32 w, x, y;
  mov.f32 z, w;
  add.f32 y, y, z;
  st.global.f32 [at], y;
})", grid(1, 1), {floats(1), real()}, {}, "round differently"},
  };
}
// clang-format on

}  // namespace lull::test::corpus
