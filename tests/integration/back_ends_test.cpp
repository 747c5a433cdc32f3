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

  // Writes 7 after some tenths of a second, on the first back end.
  Kernel late_writer() const {
    return compile(R"(KERNEL void k(GLOBAL int* x) {
      uint state = x[0];
      for (uint turn = 0; turn < 50000000; ++turn) state = state * state + 1013904223u;
      x[0] = 7 + (state == 0x12345678u);
    })")
        .kernel();
  }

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

TEST_P(BothBackEnds, AfterHoldsBackAJobOnTheOther) {
  const Kernel late = late_writer();
  const Kernel other = second();
  const Queue queue = gpu().queue();
  const auto theirs = gpu().host_array<int>(1);
  const auto ours = gpu().host_array<int>(1);
  queue.submit(other, grid(1, 1), ours).wait();
  queue.after(gpu().queue().submit(late, grid(1, 1), theirs));
  queue.submit(other, grid(1, 1), ours).wait();
  EXPECT_EQ(theirs[0], 7);
}

TEST_P(BothBackEnds, OneUploadsTwoSlicesWhileTheOtherWritesBetweenThem) {
  const Kernel late = late_writer();
  const Kernel other =
      gpu()
          .compile(is_cuda() ? "kernel void k(global int* x, global int* y) { *x = 1; *y = 2; }"
                             : "__global__ void k(int* x, int* y) { *x = 1; *y = 2; }")
          .kernel();
  const auto values = gpu().host_array<int>(513);
  other(grid(1, 1), values.slice(0, 1), values.slice(512, 1));
  Job between = gpu().queue().submit(late, grid(1, 1), values.slice(256, 1));
  other(grid(1, 1), values.slice(512, 1), values.slice(0, 1));
  between.wait();
  EXPECT_THAT((std::array{values[0], values[256], values[512]}), ElementsAre(2, 7, 1));
}

}  // namespace
}  // namespace lull::test
