// One client that uses a card through both CUDA and OpenCL.
#include "tests/support/errors.hpp"
#include "tests/support/on_device.hpp"

namespace lull::test {
namespace {

using testing::ElementsAre;

// The parameter is the back end that comes first.
class BothBackEnds : public OnDevice {
 protected:
  Kernel first() const { return doubling(is_cuda()); }
  Kernel second() const { return doubling(!is_cuda()); }

 private:
  Kernel doubling(bool in_cuda) const {
    return gpu()
        .compile(in_cuda ? "__global__ void k(int* x) { x[threadIdx.x] *= 2; }"
                         : "kernel void k(global int* x) { x[get_global_id(0)] *= 2; }")
        .kernel();
  }

  void SetUp() override {
    OnDevice::SetUp();
    if (!LULL_HAS_CUDA) GTEST_SKIP() << "built without CUDA";
  }
};
INSTANTIATE_TEST_SUITE_P(, BothBackEnds, testing::Values(Target::opencl_gpu, Target::cuda), target_name);

TEST_P(BothBackEnds, ABufferThatOneHasUsedIsRefusedByTheOther) {
  const Kernel owner = first();
  const auto values = gpu().to_device(std::vector{1, 2});
  owner(grid(1, 2), values);
  const Kernel other = second();
  EXPECT_EQ(owner.device().uuid, other.device().uuid);
  const auto is_refused =
      fails_with(ErrorCode::invalid_argument, "belongs to " + owner.device().id, other.device().id);
  EXPECT_THAT([&] { other(grid(1, 2), values); }, is_refused);
  EXPECT_THAT([&] { gpu().queue().submit(other, grid(1, 1), values.slice(1, 1)); }, is_refused);
  owner(grid(1, 2), values);
  EXPECT_THAT(values.to_vector(), ElementsAre(4, 8));
}

TEST_P(BothBackEnds, ABufferThatNoKernelHasUsedMoves) {
  const Kernel former = first();
  const auto filled = gpu().to_device(std::vector{1, 2});
  const auto blank = gpu().buffer<int>(2);
  const Kernel other = second();
  other(grid(1, 1), filled.slice(1, 1));
  other(grid(1, 2), blank);
  EXPECT_THAT(filled.to_vector(), ElementsAre(1, 4));
  EXPECT_THAT(blank.to_vector(), ElementsAre(0, 0));
  EXPECT_THAT([&] { former(grid(1, 2), filled); },
              fails_with(ErrorCode::invalid_argument, "belongs to " + other.device().id));
}

TEST_P(BothBackEnds, AHostArrayServesBoth) {
  const auto values = gpu().host_array<int>(1);
  values[0] = 1;
  for (const Kernel& kernel : {first(), second(), first()}) kernel(grid(1, 1), values);
  EXPECT_EQ(values[0], 8);
}

}  // namespace
}  // namespace lull::test
