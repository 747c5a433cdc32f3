#include "tests/opencl/driver.hpp"

namespace lull::test {
namespace {

using Triple = std::array<std::size_t, 3>;
using testing::ElementsAre;

constexpr cl_image_format one_int{CL_R, CL_SIGNED_INT32};
constexpr Triple zero{};

class Images : public OnOpenCl {
 protected:
  void SetUp() override {
    if (!info<cl_bool>(clGetDeviceInfo, device, CL_DEVICE_IMAGE_SUPPORT))
      GTEST_SKIP() << "the device has no images";
  }

  Owned<cl_mem> image(const cl_image_desc& shape, Ints content) const {
    return create(clCreateImage, context, CL_MEM_COPY_HOST_PTR, &one_int, &shape, content.data());
  }

  Ints pixels(cl_mem image, const Triple& origin, const Triple& region) const {
    Ints values(region[0] * region[1] * region[2]);
    enqueue({}, clEnqueueReadImage, queue, image, CL_TRUE, origin.data(), region.data(), 0, 0, values.data());
    return values;
  }
};
LULL_ON_EVERY_OPENCL_DEVICE(Images);

TEST_P(Images, EachTypeFollowsThePitchesOfItsContent) {
  const Ints content = counting(64);
  EXPECT_THAT(pixels(image({CL_MEM_OBJECT_IMAGE1D, 4}, content), {1, 0, 0}, {2, 1, 1}), ElementsAre(1, 2));
  EXPECT_THAT(pixels(image({CL_MEM_OBJECT_IMAGE1D_ARRAY, 3, 0, 0, 3, 16, 32}, content), {1, 1, 0}, {2, 2, 1}),
              ElementsAre(9, 10, 17, 18));
  EXPECT_THAT(pixels(image({CL_MEM_OBJECT_IMAGE2D, 3, 3, 0, 0, 20}, content), {1, 1, 0}, {2, 2, 1}),
              ElementsAre(6, 7, 11, 12));
  for (const cl_mem_object_type type : {CL_MEM_OBJECT_IMAGE2D_ARRAY, CL_MEM_OBJECT_IMAGE3D})
    EXPECT_THAT(pixels(image({type, 3, 2, 3, 3, 16, 48}, content), {2, 0, 1}, {1, 2, 2}),
                ElementsAre(14, 18, 26, 30));
}

TEST_P(Images, AKernelReadsThroughASamplerAndWritesAnother) {
  const auto shift = kernel(R"(
    kernel void k(read_only image2d_t from, sampler_t sampler, write_only image2d_t to) {
      int x = get_global_id(0);
      write_imagei(to, (int2)(x, 0), read_imagei(from, sampler, (int2)(x + 2, 0)));
    })");
  const auto from = image({CL_MEM_OBJECT_IMAGE2D, 4, 1}, counting(4, 10));
  const auto to = image({CL_MEM_OBJECT_IMAGE2D, 4, 1}, Ints(4));
  set_arguments(shift, from,
                create(clCreateSampler, context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST), to);
  run(shift, 4);
  EXPECT_THAT(pixels(to, zero, {4, 1, 1}), ElementsAre(12, 13, 13, 13));
}

TEST_P(Images, PixelsPassThroughFillsCopiesAndBuffers) {
  const auto first = image({CL_MEM_OBJECT_IMAGE2D, 3, 2}, counting(6));
  const auto second = image({CL_MEM_OBJECT_IMAGE2D, 3, 2}, Ints(6));
  const auto memory = buffer(counting(7, 100));
  const std::array colour{-5, 0, 0, 0};
  const Triple right{2, 0, 0};
  const Triple column{1, 2, 1};
  const Triple all{3, 2, 1};
  enqueue({}, clEnqueueFillImage, queue, second, colour.data(), zero.data(), all.data());
  enqueue({}, clEnqueueCopyImage, queue, first, second, right.data(), zero.data(), column.data());
  enqueue({}, clEnqueueCopyBufferToImage, queue, memory, second, 8, right.data(), column.data());
  enqueue({}, clEnqueueCopyImageToBuffer, queue, second, memory, zero.data(), all.data(), 4);
  EXPECT_THAT(read(memory), ElementsAre(100, 2, -5, 102, 5, -5, 103));
}

TEST_P(Images, AMapHasThePitchThatItReports) {
  const auto picture = image({CL_MEM_OBJECT_IMAGE2D, 8, 8}, counting(64));
  const Triple origin{2, 3, 0};
  const Triple region{2, 2, 1};
  std::size_t pitch = 0;
  auto* const mapped =
      static_cast<int*>(clEnqueueMapImage(queue, picture, CL_TRUE, CL_MAP_WRITE, origin.data(), region.data(),
                                          &pitch, nullptr, 0, nullptr, nullptr, nullptr));
  ASSERT_NE(mapped, nullptr);
  EXPECT_EQ(std::exchange(mapped[pitch / sizeof(int)], -1), 34);
  enqueue({}, clEnqueueUnmapMemObject, queue, picture, mapped);
  EXPECT_THAT(pixels(picture, origin, {3, 2, 1}), ElementsAre(26, 27, 28, -1, 35, 36));
}

TEST_P(Images, OneThatLiesInABufferSharesItsContent) {
  const auto neighbour = buffer(Ints(8));
  const auto memory = buffer(counting(8));
  cl_image_desc shape{CL_MEM_OBJECT_IMAGE1D_BUFFER, 8};
  shape.buffer = memory;
  const auto line = create(clCreateImage, context, 0, &one_int, &shape, nullptr);
  const auto add = adder();
  set_arguments(add, memory, 10);
  run(add, 8);
  EXPECT_EQ(pixels(line, zero, {8, 1, 1}), counting(8, 10));

  // PoCL 3.1 crashes when such an image is filled or a kernel writes it.
  const Triple all{8, 1, 1};
  enqueue({}, clEnqueueWriteImage, queue, line, CL_TRUE, zero.data(), all.data(), 0, 0,
          counting(8, 20).data());
  EXPECT_EQ(read(memory), counting(8, 20));
  EXPECT_EQ(read(neighbour), Ints(8));
}

TEST_P(Images, MistakesGetTheSpecificationsCodes) {
  const auto refusal = [&](cl_image_format format, cl_image_desc shape) {
    return refusal_of(clCreateImage, context, 0, &format, &shape, nullptr);
  };
  EXPECT_EQ(refusal({CL_R, CL_UNORM_SHORT_565}, {CL_MEM_OBJECT_IMAGE2D, 2, 2}),
            CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  EXPECT_EQ(refusal(one_int, {CL_MEM_OBJECT_BUFFER, 2, 2}), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(refusal(one_int, {CL_MEM_OBJECT_IMAGE2D, 2, 1 << 30}), CL_INVALID_IMAGE_SIZE);

  const auto picture = image({CL_MEM_OBJECT_IMAGE2D, 2, 2}, Ints(4));
  const Triple too_deep{1, 1, 2};
  Ints values(4);
  EXPECT_EQ(clEnqueueReadImage(queue, picture, CL_TRUE, zero.data(), too_deep.data(), 0, 0, values.data(), 0,
                               nullptr, nullptr),
            CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueReadBuffer(queue, picture, CL_TRUE, 0, 4, values.data(), 0, nullptr, nullptr),
            CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(clSetKernelArg(adder(), 0, sizeof picture, &picture), CL_INVALID_MEM_OBJECT);
}

}  // namespace
}  // namespace lull::test
