#include <span>

#include "tests/kernels/samples.hpp"

namespace lull::test {
namespace {

class Histogram : public OnDevice {};
LULL_ON_EVERY_DEVICE(Histogram);

using Counts = std::vector<std::uint64_t>;

std::vector<std::uint8_t> random_bytes(std::size_t count) {
  std::mt19937 engine(1);
  std::vector<std::uint8_t> bytes(count);
  for (std::uint8_t& byte : bytes) byte = engine();
  return bytes;
}

Counts count_on_cpu(std::span<const std::uint8_t> bytes, std::uint64_t start = 0) {
  Counts counts(256, start);
  for (const std::uint8_t byte : bytes) ++counts[byte];
  return counts;
}

TEST_P(Histogram, MatchesTheCpuWithAnyBlocks) {
  const Kernel histogram = sample("histogram").kernel();
  auto shapes = shapes_covering(1000);
  shapes.insert(shapes.end(), {over(1), over(65536)});
  for (const std::size_t n : {0, 1, 15, 16, 4099, 1'000'003}) {
    const auto bytes = random_bytes(n + 1);
    for (const Shape& shape : shapes) {
      Counts counts(256);
      histogram(shape, bytes, counts, n);
      EXPECT_EQ(counts, count_on_cpu(std::span(bytes).first(n))) << n << ", " << describe(shape);
    }
  }
}

TEST_P(Histogram, TakesASliceThatStartsAnywhere) {
  const Kernel histogram = sample("histogram").kernel();
  const auto bytes = random_bytes(2000);
  const auto on_device = gpu().to_device(bytes);
  for (const std::size_t first : {1, 7, 15})
    for (const std::size_t n : {3, 1001}) {
      Counts counts(256);
      histogram(over(256), on_device.slice(first, n), counts, n);
      EXPECT_EQ(counts, count_on_cpu(std::span(bytes).subspan(first, n))) << n << " from " << first;
    }
}

TEST_P(Histogram, CountsPastThirtyTwoBits) {
  const auto bytes = random_bytes(1'000'003);
  const std::uint64_t start = UINT32_MAX - 1000;
  Counts counts(256, start);
  sample("histogram").kernel()(over(1024), bytes, counts, bytes.size());
  EXPECT_EQ(counts, count_on_cpu(bytes, start));
}

}  // namespace
}  // namespace lull::test
