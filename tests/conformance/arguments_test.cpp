#include <bit>
#include <climits>

#include "tests/conformance/conformance.hpp"

namespace lull::test {
namespace {

class Arguments : public Conformance {
 protected:
  Kernel echo() const {
    return compile(R"(
      KERNEL void echo(GLOBAL long* whole, GLOBAL float* real, char tiny, ushort small, int count, ulong huge, float scale) {
        whole[0] = (signed char)tiny; whole[1] = small; whole[2] = count; whole[3] = huge; real[0] = scale;
      })")
        .kernel();
  }

  std::vector<long> whole = std::vector<long>(4);
  std::vector<float> real = std::vector<float>(1);
};
LULL_ON_EVERY_DEVICE(Arguments);

constexpr auto invalid = ErrorCode::invalid_argument;

TEST_P(Arguments, NumbersAreConvertedIfTheyFit) {
  echo()(grid(1, 1), whole, real, -128, 65535L, 7.0, ULONG_MAX, 0.1);
  EXPECT_THAT(whole, ElementsAre(-128, 65535, 7, -1));
  EXPECT_EQ(real[0], 0.1F);
}

TEST_P(Arguments, NumbersThatDoNotFitAreRefusedByName) {
  const Kernel k = echo();
  EXPECT_THAT([&] { k(over(1), whole, real, 0, 65536, 0, 0, 0); }, fails_with(invalid, "small", "65536"));
  EXPECT_THAT([&] { k(over(1), whole, real, 0, 0, 2.5, 0, 0); }, fails_with(invalid, "count", "2.5"));
  EXPECT_THAT([&] { k(over(1), whole, real, 0, 0, 0, -1, 0); }, fails_with(invalid, "huge", "-1"));
  EXPECT_THAT([&] { k(over(1), whole, real, 0, 0, 0, 0, 1e60); }, fails_with(invalid, "scale"));
}

TEST_P(Arguments, AWrongCountNamesWhatIsMissing) {
  EXPECT_THAT([&] { echo()(over(1), whole, real, 0, 0, 0, 0); },
              fails_with(invalid, "takes 7", "'float scale' is missing"));
  EXPECT_THAT([&] { echo()(over(1), whole, real, 0, 0, 0, 0, 0, 0); }, fails_with(invalid, "got 8"));
}

TEST_P(Arguments, AWrongKindOrElementTypeIsRefusedByName) {
  const Kernel k = echo();
  std::vector<double> doubles(1);
  EXPECT_THAT([&] { k(over(1), whole, doubles, 0, 0, 0, 0, 0); }, fails_with(invalid, "real", "float64"));
  EXPECT_THAT([&] { k(over(1), whole, gpu().buffer<int>(1), 0, 0, 0, 0, 0); },
              fails_with(invalid, "real", "int32"));
  EXPECT_THAT([&] { k(over(1), 8L, real, 0, 0, 0, 0, 0); }, fails_with(invalid, "whole", "an array"));
  EXPECT_THAT([&] { k(over(1), whole, real, 0, 0, 0, whole, 0); }, fails_with(invalid, "huge", "a value"));
  EXPECT_THAT([&] { k(over(1), whole, real, 0, 0, local(4), 0, 0); }, fails_with(invalid, "count"));
  EXPECT_THAT([&] { k(over(1), Buffer<long>(), real, 0, 0, 0, 0, 0); },
              fails_with(invalid, "whole", "never allocated"));
  EXPECT_THAT([&] { k(over(1), another_client().host_array<long>(4), real, 0, 0, 0, 0, 0); },
              fails_with(invalid, "another client"));
}

TEST_P(Arguments, StructsVectorsAndNullPointersArrive) {
  const Kernel k = compile(R"(
    typedef struct { int id; float weights[200]; } Item;
    KERNEL void take(GLOBAL float* out, Item item, float4 colour, GLOBAL const int* optional) {
      out[0] = item.id; out[1] = item.weights[199]; out[2] = colour.x; out[3] = colour.w; out[4] = optional ? 1 : 2;
    })")
                       .kernel();
  struct Item {
    int id;
    std::array<float, 200> weights;
  } item{.id = 5};
  item.weights[199] = 1.5F;
  std::vector<float> out(5);
  k(grid(1, 1), out, item, std::array{1.0, 2.0, 3.0, 4.0}, nullptr);
  EXPECT_THAT(out, ElementsAre(5, 1.5, 1, 4, 2));

  struct Short {
    int id;
  };
  EXPECT_THAT(
      [&] {
        k(over(1), out, Short{}, std::array{1, 2, 3, 4}, nullptr);
      },
      fails_with(invalid, "item", "804"));
  EXPECT_THAT([&] { k(over(1), out, item, std::array{1, 2}, nullptr); }, fails_with(invalid, "colour"));
}

TEST_P(Arguments, AStructIsTakenFromAStructOrBytesButNotFromNumbers) {
  const Kernel k = compile(R"(
    typedef struct { float low, high; } Range;
    KERNEL void width(GLOBAL float* out, Range range) { out[0] = range.high - range.low; })")
                       .kernel();
  struct Range {
    float low, high;
  };
  k(grid(1, 1), real, Range{1, 3});
  EXPECT_EQ(real[0], 2);
  k(grid(1, 1), real, std::bit_cast<std::array<std::byte, 8>>(Range{1, 4}));
  EXPECT_EQ(real[0], 3);
  k(grid(1, 1), real, std::bit_cast<std::array<unsigned char, 8>>(Range{1, 5}));
  EXPECT_EQ(real[0], 4);
  EXPECT_THAT(
      [&] {
        k(grid(1, 1), real, std::array{1, 2});
      },
      fails_with(invalid, "range", "struct", "int32x2"));
}

TEST_P(Arguments, AKernelMayHaveNone) {
  const Program program = compile(R"(
    KERNEL void idle() {}
    KERNEL void mark(GLOBAL float* out) { out[0] = 7; })");
  program.kernel("idle")(over(64));
  EXPECT_THAT([&] { program.kernel("idle")(over(1), 0); }, fails_with(invalid, "takes 0"));
  program.kernel("mark")(grid(1, 1), real);
  EXPECT_EQ(real[0], 7);
}

TEST_P(Arguments, SharedMemoryIsSizedAtLaunch) {
  const Kernel k = compile(fmt::format(R"(
    KERNEL void reverse(GLOBAL uint* values{}) {{
      {}
      size_t i = get_local_id(0);
      tile[i] = values[i];
      block_barrier();
      values[i] = tile[3 - i];
    }})",
                                       is_cuda() ? "" : ", local uint* tile",
                                       is_cuda() ? "extern __shared__ uint tile[];" : ""))
                       .kernel();
  Words values{1, 2, 3, 4};
  const auto run = [&](std::size_t bytes) {
    is_cuda() ? k(grid(1, 4).with_shared(bytes), values) : k(grid(1, 4), values, local(bytes));
  };
  run(is_cuda() ? 60 << 10 : 16);
  EXPECT_THAT(values, ElementsAre(4, 3, 2, 1));
  EXPECT_THAT([&] { run(1 << 30); }, fails_with(invalid, "1073741824"));
}

TEST_P(Arguments, ConstArraysAreNotWrittenBack) {
  const Words values{1, 2};
  kernel("advance")(over(2), values, 1, 2);
  EXPECT_THAT(values, ElementsAre(1, 2));
}

TEST_P(Arguments, ArraysThatOverlapDoSoForTheKernelToo) {
  const Kernel k = compile(R"(
    KERNEL void relay(GLOBAL uint* first, GLOBAL uint* second) { first[128] = 7; second[1] = second[0] + 1; })")
                       .kernel();
  Words values(256);
  k(grid(1, 1), values, std::span(values).subspan(128));
  EXPECT_EQ(values[128], 7U);
  EXPECT_EQ(values[129], 8U);

  const auto pinned = gpu().host_array<unsigned>(256);
  gpu().queue().submit(k, grid(1, 1), pinned, pinned.slice(128, 128)).wait();
  EXPECT_EQ(words_of(pinned), values);
}

TEST_P(Arguments, SubmitRefusesOrdinaryMemory) {
  const Words values(4);
  EXPECT_THAT([&] { gpu().queue().submit(kernel("advance"), over(4), values, 1, 4); },
              fails_with(invalid, "values", "host arrays"));
}

TEST_P(Arguments, EveryWorkItemOfAShapeRunsOnce) {
  const Kernel k = compile(R"(
    KERNEL void visit(GLOBAL uint* cells, uint nx, uint ny, uint nz) {
      size_t x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
      if (x < nx && y < ny && z < nz) atomic_add(cells + (z * ny + y) * nx + x, 1u);
    })")
                       .kernel();
  for (const Shape& shape : {over(1009), over(37, 21), over(3, 5, 67), over(1, 300), grid({3, 2}, {8, 4})}) {
    const auto [x, y, z] = shape.items;
    Words cells(x * y * z);
    k(shape, cells, x, y, z);
    EXPECT_THAT(cells, Each(1U)) << x << "x" << y << "x" << z;
  }
}

TEST_P(Arguments, NoWorkItemsAndEmptyArraysAreNoError) {
  Words values{5};
  kernel("advance")(over(0), values, 1, 1);
  EXPECT_THAT(values, ElementsAre(5));
  kernel("advance")(over(1), Words(), 1, 0);
  kernel("advance")(over(1), gpu().buffer<unsigned>(0), 1, 0);
}

TEST_P(Arguments, ImpossibleShapesAreRefusedAndCostNothing) {
  const Kernel k = kernel("advance");
  const auto values = gpu().to_device(Words{5});
  EXPECT_THAT([&] { k(grid(1, 1 << 20), values, 1, 1); }, fails_with(invalid, "advance", "block"));
  EXPECT_THAT([&] { k(grid(1, {512, 512}), values, 1, 1); }, fails_with(invalid, "262144 threads"));
  EXPECT_THAT([&] { k(over(4).in_blocks_of(0), values, 1, 1); }, fails_with(invalid, "block"));
  EXPECT_THAT([&] { k(grid(1UL << 40, 1), values, 1, 1); }, fails_with(invalid, "blocks along x"));
  EXPECT_THAT([&] { k(over(1UL << 40, 1UL << 40), values, 1, 1); }, fails_with(invalid, "advance"));
  if (!is_cuda()) {
    EXPECT_THAT([&] { k(over(10).in_blocks_of(4), values, 1, 1); }, fails_with(invalid, "do not divide"));
  }
  k(over(1), values, 1, 1);
  EXPECT_THAT(values.to_vector(), ElementsAre(stepped(5, 1)));
}

}  // namespace
}  // namespace lull::test
