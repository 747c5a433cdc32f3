#include <cmath>
#include <numeric>

#include "tests/kernels/samples.hpp"

namespace lull::test {
namespace {

class Reduction : public OnDevice {};
LULL_ON_EVERY_DEVICE(Reduction);

TEST_P(Reduction, CountsEveryElementOnceWithAnyBlocks) {
  const Kernel reduction = sample("reduction").kernel();
  auto shapes = shapes_covering(1000);
  shapes.insert(shapes.end(), {over(1), over(65536)});
  if (!is_gpu() || is_cuda()) shapes.push_back(grid(3, 600));
  for (const std::size_t n : {0, 1, 255, 16385, 1'000'003}) {
    // Small whole numbers add up exactly, in any order.
    auto x = random_floats(n + 1, 1);
    for (float& value : x) value = std::floor(3 * value) + 4;
    for (const Shape& shape : shapes) {
      std::vector<float> total{10};
      reduction(shape, x, total, n);
      EXPECT_EQ(total[0], std::accumulate(x.begin(), x.end() - 1, 10.0)) << n << ", " << describe(shape);
    }
  }
}

TEST_P(Reduction, KeepsItsPrecisionOverMillionsOfElements) {
  auto x = random_floats(5'000'011, 2);
  for (float& value : x) value += 1;
  std::vector<float> total{0};
  sample("reduction").kernel()(over(4096), x, total, x.size());
  const double expected = std::accumulate(x.begin(), x.end(), 0.0);
  EXPECT_NEAR(total[0], expected, expected * 1e-5);
}

}  // namespace
}  // namespace lull::test
