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

TEST_P(RemoteTransfers, EveryListedFormatMakesAnImage) {
  const auto formats = device->image_formats(CL_MEM_READ_WRITE, CL_MEM_OBJECT_IMAGE3D);
  EXPECT_FALSE(formats.empty());
  for (const cl_image_format& format : formats)
    EXPECT_TRUE(Memory::image(*device, CL_MEM_READ_WRITE, format, {CL_MEM_OBJECT_IMAGE3D, 3, 3, 3}, {}));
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
