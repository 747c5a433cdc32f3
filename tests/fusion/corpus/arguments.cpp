// Parameters of every size and alignment, and every way to reach them.
#include "tests/fusion/corpus/corpus.hpp"

namespace lull::test::corpus {

// clang-format off
std::vector<Case> argument_cases() {
  using Byte = unsigned char;
  const Input half = value<unsigned short>(0x3000, 0x4400);
  return {
    {"no_parameters", "KERNEL void k() {}", grid(2, 32), {}},

    {"small_integers", R"(
KERNEL void k(signed char a, long long* out, bool b, short c, unsigned char d, long long e, unsigned short f) {
  out[0] = a, out[1] = b ? 5 : 9, out[2] = c, out[3] = d, out[4] = e, out[5] = f;
})", grid(1, 1), {value<Byte>(0, 255), zeros(12), value<Byte>(0, 1), value<Byte>(0, 255), value<Byte>(0, 255),
                  any_bits(), value<Byte>(0, 255)}},

    {"doubles", R"(
KERNEL void k(float a, double b, double* data) { data[self()] = data[self()] * b - a / b; })",
     grid(1, 32), {real(), value(0.5, 9.0), array(32, -1.0, 1.0)}},

    {"halves", R"(
#include <cuda_fp16.h>
KERNEL void k(__half a, __half* x, __half2 b, __half2* y) {
  x[self()] = x[self()] * a + a;
  y[self()] = y[self()] * b - b;
})", grid(1, 32), {half, {half.fill, 64}, half, {half.fill, 128}}},

    {"vectors", R"(
KERNEL void k(uchar3 a, float4 b, int2 c, float3 d, float4* out) {
  out[self()] = {b.x + a.x, b.y + a.z + c.x, b.z + d.z + c.y, b.w + d.x + self()};
})", grid(1, 8), {value<Byte>(0, 255), real(), value(-99, 99), real(), zeros(32)}},

    {"padded_struct", R"(
struct Mixed { char tag; long long wide; short narrow[3]; };
KERNEL void k(char first, Mixed mixed, long long* out) {
  out[self()] = first + mixed.tag + (mixed.wide >> self()) + mixed.narrow[0] * mixed.narrow[2];
})", grid(1, 8), {value<Byte>(0, 127), any_bits(), zeros(16)}},

    {"aligned_struct", R"(
struct alignas(32) Wide { uint4 low, high; };
KERNEL void k(Wide wide, uint* out) { out[self()] = wide.low.y + wide.high.w * self(); })",
     grid(1, 8), {any_bits(), zeros(8)}},

    {"indexed_array", R"(
struct Table { uint entries[100]; };
KERNEL void k(Table table, uint* data) { data[self()] = table.entries[data[self()] % 100]; })",
     grid(2, 32), {any_bits(), words(64)}},

    {"changed_struct", R"(
struct State { uint words[6]; };
__device__ __noinline__ void stir(State* state, uint i) { state->words[i % 6] *= 31 + i; }
KERNEL void k(State state, uint* out) {
  stir(&state, self());
  out[self()] = state.words[0] ^ state.words[self() % 6];
})", grid(2, 8), {any_bits(), zeros(16)}},

    {"grid_constant", R"(
struct Table { uint entries[24]; };
__device__ __noinline__ uint look_up(const Table& table, uint i) { return table.entries[i % 24]; }
KERNEL void k(uint* data, const __grid_constant__ Table table) {
  data[self()] = look_up(table, data[self()]) + table.entries[self() % 24];
})", grid({1, 1, 2}, 32), {words(64), any_bits()}},

    {"null_pointers", R"(
KERNEL void k(const uint* bias, uint* data) { data[self()] += bias ? bias[self()] : 7; })",
     grid(1, 32), {{any_bits().fill, 128, true}, words(32)}},
  };
}
// clang-format on

}  // namespace lull::test::corpus
