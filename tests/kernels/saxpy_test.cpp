#include "tests/kernels/samples.hpp"

namespace lull::test {
namespace {

class Saxpy : public OnDevice {};
LULL_ON_EVERY_DEVICE(Saxpy);

TEST_P(Saxpy, MatchesTheCpuAndLeavesLaterElementsAlone) {
  const Kernel saxpy = sample("saxpy").kernel();
  for (const int n : {1, 257, 100'003}) {
    const auto x = random_floats(n + 300, 1);
    const auto y = random_floats(n + 300, 2);
    std::vector<double> expected(y.begin(), y.end());
    for (int i = 0; i < n; ++i) expected[i] += -2.5 * x[i];

    for (const Shape& shape : shapes_covering(n)) {
      auto result = y;
      saxpy(shape, -2.5F, x, result, n);
      EXPECT_THAT(result, is_near(expected, 1e-6)) << describe(shape);
    }
  }
}

}  // namespace
}  // namespace lull::test
