// Grids, shared memory, warps, calls and control flow.
#include "tests/fusion/corpus/corpus.hpp"

namespace lull::test::corpus {
namespace {

constexpr const char* coordinates = R"(
KERNEL void k(uint* out, uint salt) {
  out[self()] = salt ^ (blockIdx.x | blockIdx.y << 4 | blockIdx.z << 8 | gridDim.x << 16 | gridDim.y << 20 |
                        gridDim.z << 24);
})";

constexpr const char* calls = R"(
__device__ __noinline__ uint layer() { return blockIdx.z * 100 + gridDim.z; }
__device__ __noinline__ uint place(uint salt) { return salt * layer() + self(); }
KERNEL void other(uint* out) { *out = layer(); }
KERNEL void k(uint* out, uint salt) { out[self()] = place(salt) + layer(); })";

}  // namespace

// clang-format off
std::vector<Case> structure_cases() {
  return {
    {"line", coordinates, grid(3, 33), {zeros(99), any_bits()}},
    {"plane", coordinates, grid({3, 2}, {5, 4}), {zeros(120), any_bits()}},
    {"volume", coordinates, grid({2, 3, 7}, {2, 2, 3}), {zeros(504), any_bits()}},
    // Only a few jobs fit in one grid.
    {"tower", R"(
KERNEL void k(uint* out, uint salt) { atomicXor(&out[blockIdx.z % 16], blockIdx.z * salt + gridDim.z); })",
     grid({1, 1, 5000}, 1), {zeros(16), any_bits()}},

    {"grid_stride", R"(
KERNEL void k(const uint* in, uint* out, int n) {
  for (int i = self(); i < n; i += gridDim.x * gridDim.z * blockDim.x) out[i] += in[i] * 3 + blockIdx.z;
})", grid({2, 1, 4}, 16), {words(500), words(500), value(0, 500)}},

    {"static_shared", R"(
__shared__ uint offset;
KERNEL void k(const uint* in, uint* out, uint salt) {
  __shared__ uint tile[8][9];
  if (threadIdx.x + threadIdx.y == 0) offset = salt + blockIdx.x;
  tile[threadIdx.y][threadIdx.x] = in[self()];
  __syncthreads();
  out[self()] = tile[threadIdx.x][threadIdx.y] + offset;
})", grid(2, {8, 8}), {words(128), zeros(128), any_bits()}},

    {"dynamic_shared", R"(
KERNEL void k(uint* data, int stride) {
  extern __shared__ uint slots[];
  slots[threadIdx.x * stride] = data[self()];
  const int odd = __syncthreads_count(data[self()] & 1);
  data[self()] = slots[(blockDim.x - 1 - threadIdx.x) * stride] + odd;
})", grid(2, 64).with_shared(60000), {words(128), value(1, 200)}},

    {"atomics", R"(
KERNEL void k(const uint* in, uint* bins, unsigned long long* total, int n) {
  for (int i = self(); i < n; i += gridDim.x * blockDim.x) {
    atomicAdd(&bins[in[i] % 8], 1);
    atomicMax(&bins[8], in[i]);
    atomicAdd(total, (unsigned long long)in[i]);
  }
})", grid(3, 32), {words(256), zeros(12), zeros(2), value(0, 256)}},

    {"compare_and_swap", R"(
KERNEL void k(const uint* in, uint* product) {
  uint expected, seen = *product;
  do seen = atomicCAS(product, expected = seen, seen * (in[self()] | 1));
  while (seen != expected);
})", grid(2, 4), {words(8), words(1)}},

    {"work_queue", R"(
KERNEL void k(uint* next, uint* data, uint n) {
  for (uint i; (i = atomicAdd(next, 1)) < n;) data[i] = data[i] * 7 + i;
})", grid(2, 32), {zeros(1), words(200), value(0U, 200U)}},

    // The last block to arrive reads what the others wrote, but none waits.
    {"last_block", R"(
KERNEL void k(const uint* in, volatile uint* parts, uint* arrived) {
  parts[self()] = in[self()] * 3;
  __threadfence();
  if (atomicInc(arrived, 100) != gridDim.z - 1) return;
  uint sum = 0;
  for (int i = 0; i < gridDim.z; ++i) sum += parts[i];
  parts[0] = sum;
})", grid({1, 1, 5}, 1), {words(5), zeros(5), zeros(1)}},

    {"warp_shuffles", R"(
KERNEL void k(uint* data, int lane) {
  uint sum = data[self()];
  for (int step = 16; step; step /= 2) sum += __shfl_xor_sync(~0u, sum, step);
  data[self()] = sum + __ballot_sync(~0u, data[self()] & 1) + __shfl_sync(~0u, self(), lane) + warpSize;
})", grid(2, 64), {words(128), value(0, 31)}},

    {"block_groups", R"(
#include <cooperative_groups.h>
KERNEL void k(uint* data) {
  const auto block = cooperative_groups::this_thread_block();
  const uint other = cooperative_groups::tiled_partition<8>(block).shfl_xor(data[self()], 3);
  block.sync();
  data[self()] = other + block.group_index().z;
})", grid({1, 1, 2}, 32), {words(64)}},

    {"calls", calls, grid({2, 1, 3}, 8), {zeros(48), any_bits()}},
    {"line_information", calls, grid({2, 1, 3}, 8), {zeros(48), any_bits()}, {"-lineinfo"}},
    {"virtual_chip", calls, grid({2, 1, 3}, 8), {zeros(48), any_bits()}, {"-arch=compute_75"}},

    {"recursion", R"(
__device__ uint tree(uint n, uint salt) {
  return n < 2 ? salt + blockIdx.z : tree(n - 1, salt * 3) ^ tree(n - 2, salt + gridDim.z);
}
KERNEL void k(uint* out, uint depth, uint salt) { out[self()] = tree(depth, salt + threadIdx.x); })",
     grid({1, 1, 2}, 8), {zeros(16), value(0U, 7U), any_bits()}},

    {"local_array", R"(
KERNEL void k(uint* data, int n) {
  uint counts[40] = {};
  for (int i = 0; i < n; ++i) counts[(data[self()] >> i) % 40] += i;
  data[self()] = counts[n];
})", grid(1, 32), {words(32), value(0, 31)}},

    {"templates", R"(
template <class T, int N> __global__ void scale(T* data, T factor) {
  for (int i = 0; i < N; ++i) data[self() * N + i] *= factor;
})", grid(2, 16), {words(96), any_bits()}, {"--instantiate=scale<unsigned, 3>"}},

    {"switches", R"(
KERNEL void k(uint* data, uint salt) {
  uint& x = data[self()];
  switch ((x + salt) % 9) {
    case 0: x = __brev(x); break;      case 1: x = __popc(x); break;  case 2: x /= salt | 1; break;
    case 3: x = __clz(x); break;       case 4: return;                case 5: x = __vadd4(x, salt); break;
    case 6: x = __byte_perm(x, salt, 0x5140); break;                  case 7: x = __umulhi(x, salt); break;
  }
})", grid(1, 64), {words(64), any_bits()}},

    {"launch_bounds", R"(
KERNEL void __launch_bounds__(1024, 2) k(uint* data, uint salt) { data[self()] += salt; })",
     grid(1, 1024), {words(1024), any_bits()}},

    {"read_only_table", R"(
__device__ const uint primes[] = {2, 3, 5, 7, 11, 13, 17, 19};
__device__ uint calls;
KERNEL void other() { calls += primes[calls % 8]; }
KERNEL void k(uint* data) { data[self()] *= primes[data[self()] % 8]; })", grid(1, 32), {words(32)}},

    {"printf_and_assert", R"(
KERNEL void k(uint* data, int n) {
  assert(n >= 0);
  if (n > 100) printf("%s: %d\n", "too many", n);
  data[self()] += n;
})", grid(1, 32), {words(32), value(0, 100)}},

    {"inline_assembly", R"(
KERNEL void k(uint* data, uint salt) {
  uint z;
  asm("{ .reg .u32 t; mov.u32 t, %%ctaid.z; { .reg .u32 t; mov.u32 t, %%nctaid.z; mov.u32 %0, t; }"
      "  mad.lo.u32 %0, %0, 16, t; }" : "=r"(z));
  data[self()] += z * salt;
})", grid({1, 1, 3}, 8), {words(24), any_bits()}},
  };
}
// clang-format on

}  // namespace lull::test::corpus
