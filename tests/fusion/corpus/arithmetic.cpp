// Floating point, where the assembler has a say in the last bit.
#include "tests/fusion/corpus/corpus.hpp"

namespace lull::test::corpus {
namespace {

// NVRTC leaves differences of products to the assembler.
constexpr const char* products = R"(
KERNEL void k(float4* data, float c, float s) {
  const float4 p = data[self()];
  const float kept = p.z * c;
  data[self()] = {p.x * c - p.y * s, c * s - p.w * p.x, kept, kept - p.w / s};
})";

constexpr const char* option_price = R"(
KERNEL void k(const float* spot, const float* years, float* price, float rate, float volatility) {
  const float s = spot[self()], t = years[self()], spread = volatility * sqrtf(t);
  const float d = (logf(s) + (rate + 0.5f * volatility * volatility) * t) / spread;
  price[self()] = s * normcdff(d) - expf(-rate * t) * normcdff(d - spread);
})";

}  // namespace

// clang-format off
std::vector<Case> arithmetic_cases() {
  const std::vector<Input> of_products{floats(256), real(), real()};
  const std::vector<Input> of_price{array(64, 0.5F, 2.0F), array(64, 0.1F, 5.0F), zeros(64), value(0.0F, 0.1F),
                                    value(0.1F, 0.5F)};
  return {
    {"products", products, grid(2, 32), of_products},
    {"products_apart", products, grid(2, 32), of_products, {"--fmad=false"}},
    {"products_apart_in_the_assembler", products, grid(2, 32), of_products, {"-Xptxas=--fmad=false"}},
    {"products_in_fast_math", products, grid(2, 32), of_products, {"--use_fast_math"}},
    {"products_less_optimized", products, grid(2, 32), of_products, {"-Xptxas=-O1"}},
    {"option_price", option_price, grid(2, 32), of_price},
    {"option_price_in_fast_math", option_price, grid(2, 32), of_price, {"--use_fast_math"}},
    {"option_price_in_few_registers", option_price, grid(2, 32), of_price, {"--maxrregcount=24"}},

    {"product_before_a_loop", R"(
KERNEL void k(float* data, float a, float b, int n) {
  for (int i = 0; i < n; ++i) data[self() * 9 + i] -= a * b;
})", grid(1, 16), {floats(144), real(), real(), value(0, 9)}},

    {"signs_of_products", R"(
KERNEL void k(double* data, double step) {
  const double x = data[self()];
  const double force = -x * x * x - 0.1 * step;
  data[self()] = force - 10 * rint(force * step);
})", grid(1, 32), {array(32, -2.0, 2.0), value(0.1, 3.0)}},

    {"orbit", R"(
KERNEL void k(float2* points, float cx, float cy) {
  float2 z = points[self()];
  for (int i = 0; i < 20 && z.x * z.x + z.y * z.y < 4; ++i) z = {z.x * z.x - z.y * z.y + cx, 2 * z.x * z.y + cy};
  points[self()] = z;
})", grid(1, 64), {floats(128), value(-0.8F, 0.3F), value(-0.5F, 0.5F)}},

    // Large angles take the slow path, which reads a table.
    {"transcendental", R"(
KERNEL void k(float* data, float scale) {
  const float x = data[self()];
  data[self()] = sinf(x * scale) + cosf(x) * tanhf(x) + powf(fabsf(x), 1.3f) - expf(x) * atan2f(x, 2);
})", grid(1, 64), {floats(64), value(1.0F, 1e6F)}},

    {"transcendental_doubles", R"(
KERNEL void other(float* x) { *x = cosf(*x); }
KERNEL void k(double* data, double scale) {
  const double x = data[self()];
  data[self()] = sin(x * scale) + exp(x) - log(x) * pow(x, 1.3);
})", grid(1, 64), {array(64, 0.1, 3.0), value(1.0, 1e11)}},

    {"approximations_of_the_grid", R"(
KERNEL void k(float4* out, float a) {
  const float n = gridDim.z;
  out[self()] = {__fdividef(a, n), __log2f(n), __sinf(n), __expf(n + blockIdx.z)};
})", grid({1, 1, 7}, 1), {zeros(28), real()}},

    {"tensor_cores", R"(
#include <mma.h>
using namespace nvcuda::wmma;
KERNEL void k(const __half* a, const __half* b, float* c, float start) {
  fragment<matrix_a, 16, 16, 16, __half, row_major> left;
  fragment<matrix_b, 16, 16, 16, __half, col_major> right;
  fragment<accumulator, 16, 16, 16, float> sum;
  fill_fragment(sum, start);
  load_matrix_sync(left, a, 16);
  load_matrix_sync(right, b, 16);
  mma_sync(sum, left, right, sum);
  store_matrix_sync(c, sum, 16, mem_row_major);
})", grid(1, 32), {array<unsigned short>(256, 0x3000, 0x4400), array<unsigned short>(256, 0x3000, 0x4400),
                   zeros(256), real()}},
  };
}
// clang-format on

}  // namespace lull::test::corpus
