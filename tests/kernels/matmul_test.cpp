#include "tests/kernels/samples.hpp"

namespace lull::test {
namespace {

class Matmul : public OnDevice {};
LULL_ON_EVERY_DEVICE(Matmul);

struct Sizes {
  int m, n, k;
};

std::vector<double> multiply_on_cpu(const std::vector<float>& a, const std::vector<float>& b, Sizes size) {
  std::vector<double> c(size.m * size.n);
  for (int row = 0; row < size.m; ++row)
    for (int column = 0; column < size.n; ++column)
      for (int depth = 0; depth < size.k; ++depth)
        c[row * size.n + column] += double(a[row * size.k + depth]) * b[depth * size.n + column];
  return c;
}

TEST_P(Matmul, MatchesTheCpuWithAnyBlocks) {
  const Kernel matmul = sample("matmul").kernel();
  auto shapes = shapes_covering(500);
  shapes.insert(shapes.end(), {over(131, 67), grid({2, 3}, {16, 16})});
  for (const Sizes size : {Sizes{1, 1, 1}, {64, 64, 16}, {67, 131, 45}, {200, 3, 301}}) {
    const auto a = random_floats(size.m * size.k, 1);
    const auto b = random_floats(size.k * size.n, 2);
    const auto expected = multiply_on_cpu(a, b, size);
    for (const Shape& shape : shapes) {
      auto c = random_floats(expected.size(), 3);
      matmul(shape, a, b, c, size.m, size.n, size.k);
      EXPECT_THAT(c, is_near(expected, 1e-4)) << describe(shape);
    }
  }
}

}  // namespace
}  // namespace lull::test
