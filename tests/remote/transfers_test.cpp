#include "tests/remote/fixture.hpp"

namespace lull::test {
namespace {

class RemoteTransfers : public Remote {};
LULL_ON_ALL_HARDWARE(RemoteTransfers);

constexpr cl_int a_while = 20'000'000;

TEST_P(RemoteTransfers, KeepEveryByteAtAnySize) {
  const Memory busy = buffer_of({0});
  for (const std::size_t count : {1, 1000, 300'000, 5'000'001})
    for (const bool blocking : {true, false}) {
      std::vector<int> sent = counting(count, blocking);
      std::vector<int> received(count);
      const Memory whole = Memory::buffer(*device, count * sizeof(int) + 12);
      const Memory part = whole.part(8, count * sizeof(int) + 4);
      increment(*queue, busy, a_while / 10);
      queue->write({sent.data()}, {part, {4}}, {count * sizeof(int), 1, 1}, blocking);
      ASSERT_EQ(queue->read({whole, {12}}, {received.data()}, {count * sizeof(int), 1, 1}, blocking).wait(),
                CL_COMPLETE);
      ASSERT_TRUE(sent == received) << count;
    }
}

TEST_P(RemoteTransfers, AWriteSeesWhatAnEarlierReadBrings) {
  const Memory pinned = Memory::pinned(*device, sizeof(int));
  int ordinary = 0;
  for (void* relay : {static_cast<void*>(&ordinary), static_cast<void*>(pinned.host_address())}) {
    const Memory from = buffer_of({6});
    const Memory to = buffer_of({0});
    increment(*queue, from, a_while);
    queue->read({from}, {relay}, {sizeof(int), 1, 1}, false);
    queue->write({relay}, {to}, {sizeof(int), 1, 1}, false);
    EXPECT_EQ(ints_in(to), std::vector{7});
  }
}

TEST_P(RemoteTransfers, MoveRectangles) {
  const Memory four_by_four = buffer_of(counting(16));
  const Memory three_by_three = buffer_of(std::vector(9, -1));
  queue->copy({four_by_four, {4, 1, 0}, 16}, {three_by_three, {4, 0, 0}, 12}, {8, 2, 1});
  std::vector<int> corner(6, -2);
  queue->read({three_by_three, {4, 0, 0}, 12}, {corner.data(), 12}, {8, 2, 1}, false).wait();
  EXPECT_EQ(corner, std::vector({5, 6, -2, 9, 10, -2}));
  queue->fill({three_by_three, {24}}, {12, 1, 1}, bytes_of(3));
  queue->write({corner.data(), 12}, {three_by_three, {0, 0, 0}, 12}, {4, 2, 1}, false);
  EXPECT_EQ(ints_in(three_by_three), std::vector({5, 5, 6, 9, 9, 10, 3, 3, 3}));
}

TEST_P(RemoteTransfers, ImagesAreFilledCopiedAndSampled) {
  const cl_image_format format{CL_RGBA, CL_SIGNED_INT32};
  const Memory image = Memory::image(*device, CL_MEM_READ_WRITE, format, {CL_MEM_OBJECT_IMAGE2D, 2, 2}, {});
  const Memory copy = Memory::image(*device, CL_MEM_READ_ONLY, format, {CL_MEM_OBJECT_IMAGE2D, 2, 2}, {});
  std::vector<int> pixels = counting(16);
  queue->write({pixels.data()}, {image}, {2, 2, 1}, false);
  queue->fill({image, {1, 0, 0}}, {1, 1, 1}, bytes_of(std::array{9, 9, 9, 9}));
  queue->copy({image}, {copy}, {2, 2, 1});
  std::vector<int> column(8);
  queue->read({copy, {1, 0, 0}}, {column.data()}, {1, 2, 1}, true);
  EXPECT_EQ(column, std::vector({9, 9, 9, 9, 12, 13, 14, 15}));

  const auto program = build(
      "kernel void k(read_only image2d_t image, sampler_t how, global int4* out) { *out = read_imagei(image, "
      "how, (int2)(5, 5)); }");
  const Memory out = buffer_of(std::vector(8, 0));
  const std::array<Argument, 3> arguments{
      {{.memory = &copy}, {.sampler = {.addressing = CL_ADDRESS_CLAMP_TO_EDGE}}, {.memory = &out}}};
  queue->launch(*program, 0, {.global = {1}}, arguments);
  queue->copy({copy}, {out, {16}}, {1, 1, 1});
  EXPECT_EQ(ints_in(out), std::vector({12, 13, 14, 15, 0, 1, 2, 3}));
}

TEST_P(RemoteTransfers, EveryListedFormatMakesAnImage) {
  const auto formats = device->image_formats(CL_MEM_READ_WRITE, CL_MEM_OBJECT_IMAGE3D);
  EXPECT_FALSE(formats.empty());
  for (const cl_image_format& format : formats)
    EXPECT_TRUE(Memory::image(*device, CL_MEM_READ_WRITE, format, {CL_MEM_OBJECT_IMAGE3D, 3, 3, 3}, {}));
}

TEST_P(RemoteTransfers, AnImageSharesItsBuffer) {
  const Memory before = buffer_of(std::vector(8, -1));
  const Memory buffer = buffer_of(counting(8));
  const Memory image = Memory::image(*device, CL_MEM_READ_WRITE, {CL_RGBA, CL_SIGNED_INT32},
                                     {CL_MEM_OBJECT_IMAGE1D_BUFFER, 2}, buffer);
  std::vector<int> pixel(4);
  queue->read({image, {1}}, {pixel.data()}, {1, 1, 1}, true);
  EXPECT_EQ(pixel, counting(4, 4));
  // PoCL 3.1 crashes when such an image is filled or a kernel writes it.
  pixel.assign(4, 7);
  queue->write({pixel.data()}, {image, {1}}, {1, 1, 1}, false);
  EXPECT_EQ(ints_in(buffer), std::vector({0, 1, 2, 3, 7, 7, 7, 7}));
  EXPECT_EQ(ints_in(before), std::vector(8, -1));
}

TEST_P(RemoteTransfers, ARectangleOutsideItsRegionCostsOnlyTheConnection) {
  const Variable group("LULL_GROUP", "rectangles");
  const Device neighbour(description);
  queue.emplace(device.emplace(description), QueueOptions{});
  const Memory small = buffer_of(counting(8));
  const Job job = queue->copy({small, {}, std::size_t(1) << 40}, {small, {16}}, {4, 2, 1});
  EXPECT_LT(job.wait(), 0);
  EXPECT_NE(job.reason().find("outside its region"), std::string::npos) << job.reason();
  queue.emplace(device.emplace(neighbour), QueueOptions{});
  EXPECT_EQ(ints_in(buffer_of({1})), std::vector{1});
}

}  // namespace
}  // namespace lull::test
