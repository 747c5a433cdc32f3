#include <algorithm>

#include "tests/kernels/samples.hpp"

namespace lull::test {
namespace {

class Blur : public OnDevice {};
LULL_ON_EVERY_DEVICE(Blur);

std::vector<double> blur_on_cpu(const std::vector<float>& image, int width, int height) {
  constexpr std::array binomial{1, 4, 6, 4, 1};
  std::vector<double> blurred(image.size());
  for (int pixel = 0; pixel < width * height; ++pixel)
    for (int tap = 0; tap < 25; ++tap) {
      const int x = std::clamp(pixel % width + tap % 5 - 2, 0, width - 1);
      const int y = std::clamp(pixel / width + tap / 5 - 2, 0, height - 1);
      blurred[pixel] += binomial[tap % 5] * binomial[tap / 5] / 256.0 * image[y * width + x];
    }
  return blurred;
}

TEST_P(Blur, MatchesTheCpuUpToTheEdges) {
  const Kernel blur = sample("blur").kernel();
  for (const auto& [width, height] : {std::pair{1, 1}, {2, 67}, {257, 3}, {131, 97}}) {
    const auto image = random_floats(width * height, 1);
    const auto expected = blur_on_cpu(image, width, height);
    for (const Shape& shape : {over(width, height), grid(Extent(width / 24 + 1, height / 5 + 1), {24, 5})}) {
      std::vector<float> blurred(image.size());
      blur(shape, image, blurred, width, height);
      EXPECT_THAT(blurred, is_near(expected, 1e-6)) << describe(shape);
    }
  }
}

}  // namespace
}  // namespace lull::test
