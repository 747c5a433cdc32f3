#include <atomic>

#include "tests/opencl/driver.hpp"
#include "tests/support/private_daemon.hpp"

namespace lull::test {
namespace {

using Triple = std::array<std::size_t, 3>;
using testing::Each;
using testing::ElementsAre;

class Buffers : public OnOpenCl {
 protected:
  int* map(cl_mem buffer, cl_map_flags flags, std::size_t first, std::size_t count,
           cl_bool blocks = CL_TRUE) const {
    cl_int code = 1;
    void* address = clEnqueueMapBuffer(queue, buffer, blocks, flags, first * sizeof(int), count * sizeof(int),
                                       0, nullptr, nullptr, &code);
    ok(code);
    return static_cast<int*>(address);
  }

  // Its first value is 6, once the queue's long kernel has ended.
  Owned<cl_mem> under_way() const {
    auto values = buffer({5, 0});
    const auto slow = kernel(slow_source);
    set_arguments(slow, values, 10'000'000);
    run(slow, 1);
    return values;
  }

  static Owned<cl_mem> part(cl_mem buffer, std::size_t first, std::size_t count) {
    const cl_buffer_region region{first * sizeof(int), count * sizeof(int)};
    return create(clCreateSubBuffer, buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region);
  }
};
LULL_ON_EVERY_OPENCL_DEVICE(Buffers);

TEST_P(Buffers, KeepEveryByteOfTransfersThatBlockAndThatDoNot) {
  for (const std::size_t count : {1, 1000, 300'001, 20'000'003}) {
    for (const cl_bool blocks : {CL_TRUE, CL_FALSE}) {
      const Ints sent = counting(count, blocks);
      Ints received(count);
      const auto memory = create(clCreateBuffer, context, 0, count * sizeof(int), nullptr);
      enqueue({}, clEnqueueWriteBuffer, queue, memory, blocks, 0, count * sizeof(int), sent.data());
      enqueue({}, clEnqueueReadBuffer, queue, memory, blocks, 0, count * sizeof(int), received.data());
      if (!blocks) ok(clFinish(queue));
      EXPECT_TRUE(sent == received) << count << " values";
    }
  }
}

TEST_P(Buffers, AWriteSeesWhatAnEarlierReadBrings) {
  const auto from = buffer(counting(100));
  const auto to = buffer(Ints(100));
  Ints between(100);
  enqueue({}, clEnqueueReadBuffer, queue, from, CL_FALSE, 0, 400, between.data());
  enqueue({}, clEnqueueWriteBuffer, queue, to, CL_FALSE, 0, 400, between.data());
  EXPECT_EQ(read(to), counting(100));
}

TEST_P(Buffers, AWriteThroughASubBufferIsSeenInItsParent) {
  const auto whole = buffer(Ints(2048));
  const auto second_half = part(whole, 1024, 1024);
  const auto add = adder();
  set_arguments(add, second_half, 7);
  run(add, 1024);
  Ints expected(1024);
  expected.resize(2048, 7);
  EXPECT_EQ(read(whole), expected);
}

TEST_P(Buffers, RectanglesFollowTheirPitches) {
  const auto grid = buffer(counting(16));
  const auto other = buffer(Ints(6, -1));
  const Triple origin{4, 1, 0};
  const Triple zero{};
  const Triple region{8, 2, 1};
  enqueue({}, clEnqueueCopyBufferRect, queue, grid, other, origin.data(), zero.data(), region.data(), 16, 0,
          12, 0);
  EXPECT_THAT(read(other), ElementsAre(5, 6, -1, 9, 10, -1));

  Ints values(9);
  enqueue({}, clEnqueueReadBufferRect, queue, grid, CL_TRUE, zero.data(), origin.data(), region.data(), 16, 0,
          12, 0, values.data());
  EXPECT_THAT(values, ElementsAre(0, 0, 0, 0, 0, 1, 0, 4, 5));
  enqueue({}, clEnqueueWriteBufferRect, queue, other, CL_FALSE, zero.data(), origin.data(), region.data(), 0,
          0, 12, 0, values.data());
  EXPECT_THAT(read(other), ElementsAre(0, 1, 4, 5, 10, -1));
}

TEST_P(Buffers, TwoPartsOfOneMayHaveDifferentPitches) {
  const auto whole = buffer(counting(2048));
  const auto to = part(whole, 1024, 6);
  const Triple zero{};
  const Triple region{8, 2, 1};
  enqueue({}, clEnqueueCopyBufferRect, queue, part(whole, 0, 16), to, zero.data(), zero.data(), region.data(),
          16, 0, 12, 0);
  EXPECT_THAT(read(to), ElementsAre(0, 1, 1026, 4, 5, 1029));
}

TEST_P(Buffers, OnlyCopiesThatShareAByteOverlap) {
  const auto grid = buffer(counting(2048));
  const auto copy_column = [&](std::size_t to_x) {
    const Triple from{};
    const Triple to{to_x, 0, 0};
    const Triple region{8, 4, 1};
    return clEnqueueCopyBufferRect(queue, grid, grid, from.data(), to.data(), region.data(), 16, 0, 16, 0, 0,
                                   nullptr, nullptr);
  };
  EXPECT_EQ(copy_column(4), CL_MEM_COPY_OVERLAP);
  EXPECT_EQ(copy_column(8), CL_SUCCESS);
  EXPECT_EQ(read(grid)[14], 12);
  EXPECT_EQ(clEnqueueCopyBuffer(queue, grid, part(grid, 1024, 16), 4100, 0, 8, 0, nullptr, nullptr),
            CL_MEM_COPY_OVERLAP);
}

TEST_P(Buffers, AFillRepeatsItsPattern) {
  const auto memory = buffer(Ints(8));
  const std::array pattern{1, 2};
  enqueue({}, clEnqueueFillBuffer, queue, memory, pattern.data(), 8, 8, 16);
  EXPECT_THAT(read(memory), ElementsAre(0, 0, 1, 2, 1, 2, 0, 0));
  EXPECT_EQ(clEnqueueFillBuffer(queue, memory, pattern.data(), 8, 4, 16, 0, nullptr, nullptr),
            CL_INVALID_VALUE);
}

TEST_P(Buffers, AMapShowsWhatKernelsWroteAndAnUnmapWhatTheHostDid) {
  const auto add = adder();
  for (const std::size_t count : {2, 90}) {
    const auto memory = buffer(Ints(100));
    set_arguments(add, memory, 3);
    run(add, 100);
    int* const mapped = map(memory, CL_MAP_READ | CL_MAP_WRITE, 10, count);
    EXPECT_THAT(Ints(mapped, mapped + count), Each(3));
    EXPECT_EQ(info<cl_uint>(clGetMemObjectInfo, memory, CL_MEM_MAP_COUNT), 1);
    mapped[1] = 50;
    enqueue({}, clEnqueueUnmapMemObject, queue, memory, mapped);
    EXPECT_EQ(clEnqueueUnmapMemObject(queue, memory, mapped, 0, nullptr, nullptr), CL_INVALID_VALUE);
    run(add, 100);
    Ints expected(100, 6);
    expected[11] = 53;
    EXPECT_EQ(read(memory), expected);
  }
}

TEST_P(Buffers, AWriteSeesWhatAnEarlierMapBrings) {
  for (const cl_bool blocks : {CL_FALSE, CL_TRUE}) {
    const auto to = buffer({0});
    const auto from = under_way();
    int* const mapped = map(from, CL_MAP_READ, 0, 1, CL_FALSE);
    enqueue({}, clEnqueueWriteBuffer, queue, to, blocks, 0, 4, mapped);
    enqueue({}, clEnqueueUnmapMemObject, queue, from, mapped);
    EXPECT_THAT(read(to), ElementsAre(6));
  }
}

TEST_P(Buffers, AnUnmapTakesWhatAnEarlierReadBrings) {
  for (const cl_map_flags flags : {CL_MAP_WRITE, CL_MAP_WRITE_INVALIDATE_REGION}) {
    const auto between = buffer({0}, CL_MEM_ALLOC_HOST_PTR);
    const auto to = buffer({0});
    int* const mapped = map(between, flags, 0, 1);
    enqueue({}, clEnqueueReadBuffer, queue, under_way(), CL_FALSE, 0, 4, mapped);
    enqueue({}, clEnqueueUnmapMemObject, queue, between, mapped);
    enqueue({}, clEnqueueCopyBuffer, queue, between, to, 0, 0, 4);
    EXPECT_THAT(read(to), ElementsAre(6));
  }
}

TEST_P(Buffers, TheProgramsOwnMemoryIsWhereItIsMapped) {
  Ints own = counting(100);
  const auto memory = create(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 400, own.data());
  const auto add = adder();
  set_arguments(add, memory, 1000);
  run(add, 100);
  ASSERT_EQ(map(memory, CL_MAP_WRITE, 20, 5), &own[20]);
  EXPECT_EQ(std::exchange(own[21], -1), 1021);
  enqueue({}, clEnqueueUnmapMemObject, queue, memory, &own[20]);
  EXPECT_EQ(read(memory)[21], -1);
}

TEST_P(Buffers, TheProgramsOwnMemoryMayBeFilledUntilItsFirstUse) {
  Ints own(2048);
  const auto memory = create(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 8192, own.data());
  std::ranges::fill(own, 5);
  EXPECT_THAT(read(part(memory, 1024, 2)), ElementsAre(5, 5));
}

TEST_P(Buffers, OneThatIsReleasedInUseGoesAfterItsCommands) {
  auto memory = buffer({41, 0});
  const auto result = buffer({0, 0});
  const auto slow = kernel(slow_source);
  set_arguments(slow, memory, 20'000'000);
  run(slow, 1);
  const auto copied = enqueue({}, clEnqueueCopyBuffer, queue, memory, result, 0, 0, 8);

  struct Witness {
    cl_event event;
    std::atomic<cl_int> status = CL_QUEUED;
  } witness{copied};
  const auto note = [](cl_mem, void* data) {
    auto& seen = *static_cast<Witness*>(data);
    seen.status = status_of(seen.event);
  };
  ok(clSetMemObjectDestructorCallback(memory, note, &witness));
  memory.reset();
  EXPECT_TRUE(eventually([&] { return witness.status != CL_QUEUED; }));
  EXPECT_EQ(witness.status, CL_COMPLETE);
  EXPECT_EQ(read(result)[0], 42);
}

TEST_P(Buffers, MistakesGetTheSpecificationsCodes) {
  int value = 0;
  EXPECT_EQ(refusal_of(clCreateBuffer, context, 0, 0, nullptr), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(refusal_of(clCreateBuffer, context, 0, SIZE_MAX, nullptr), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(refusal_of(clCreateBuffer, context, 0, 4, &value), CL_INVALID_HOST_PTR);
  EXPECT_EQ(refusal_of(clCreateBuffer, context, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4, nullptr),
            CL_INVALID_VALUE);

  const auto memory = buffer(Ints(8), CL_MEM_READ_ONLY | CL_MEM_HOST_READ_ONLY);
  const auto sub_buffer = [&](cl_mem_flags flags, cl_buffer_region region) {
    return refusal_of(clCreateSubBuffer, memory, flags, CL_BUFFER_CREATE_TYPE_REGION, &region);
  };
  EXPECT_EQ(sub_buffer(0, {1, 4}), CL_MISALIGNED_SUB_BUFFER_OFFSET);
  EXPECT_EQ(sub_buffer(0, {0, 33}), CL_INVALID_VALUE);
  EXPECT_EQ(sub_buffer(CL_MEM_READ_WRITE, {0, 4}), CL_INVALID_VALUE);

  const auto read_at = [&](cl_command_queue on, std::size_t offset) {
    return clEnqueueReadBuffer(on, memory, CL_TRUE, offset, 4, &value, 0, nullptr, nullptr);
  };
  EXPECT_EQ(read_at(queue, 29), CL_INVALID_VALUE);
  EXPECT_EQ(read_at(queue, SIZE_MAX - 1), CL_INVALID_VALUE);
  EXPECT_EQ(read_at(Bench({device}).queue, 0), CL_INVALID_CONTEXT);
  EXPECT_EQ(clEnqueueWriteBuffer(queue, memory, CL_TRUE, 0, 4, &value, 0, nullptr, nullptr),
            CL_INVALID_OPERATION);

  // The offset of this row wraps around to 0.
  const Triple far{0, std::size_t{1} << 60, 0};
  const Triple zero{};
  const Triple region{4, 1, 1};
  EXPECT_EQ(clEnqueueReadBufferRect(queue, memory, CL_TRUE, far.data(), zero.data(), region.data(), 16, 0, 0,
                                    0, &value, 0, nullptr, nullptr),
            CL_INVALID_VALUE);
  EXPECT_EQ(read_at(queue, 28), CL_SUCCESS);
}

}  // namespace
}  // namespace lull::test
