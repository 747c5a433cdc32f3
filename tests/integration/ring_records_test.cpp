// A malformed record ends its writer's stay with a message, and costs the others in the worker nothing.
#include <algorithm>
#include <functional>
#include <random>

#include "tests/integration/raw_client.hpp"
#include "tests/support/errors.hpp"

namespace lull::test {
namespace {

constexpr auto protocol = ErrorCode::protocol;
constexpr std::uint64_t region_bytes = RawClient::region_bytes;

Place at(std::uint64_t offset, std::uint64_t size) { return {RawClient::region, offset, size}; }
CopyRecord copy(Place from, Place to) { return copy_record(from, to, Route::within_device); }

class RingRecords : public BesideANeighbour {
 protected:
  RawClient writer() const {
    RawClient client = offender();
    client.add_region();
    return client;
  }

  void write(const RecordHeader& record) const {
    RawClient client = writer();
    submit(client, record);
  }

  // Changes a record that has been appended with its proper size.
  template <class Change>
  void write_changed(Change change) const {
    RawClient client = writer();
    client.ring().append(zero_record(at(0, 4)).header);
    change(*reinterpret_cast<RecordHeader*>(client.ring().layout().at(0)));
    client.ring().publish();
    client.wait();
  }

  // Runs a launch as it should be, and then as `change` has left it.
  void launch(const std::function<void(LaunchBuilder&, LaunchRecord&)>& change) const {
    RawClient client = writer();
    wire::Source source;
    source.set_text(is_cuda() ? "__global__ void k(unsigned* out) { if (out) *out = 1; }"
                              : "kernel void k(global uint* out) { if (out) *out = 1; }");
    const KernelLayout kernel = client.load(source);
    LaunchBuilder builder(kernel, grid(1, 1), 1);
    builder.place_array(0, at(0, 4));
    ASSERT_NO_THROW(submit(client, builder.header()));
    change(builder, reinterpret_cast<LaunchRecord&>(builder.header()));
    submit(client, builder.header());
  }

  static void submit(RawClient& client, const RecordHeader& record) {
    client.ring().append(record);
    client.ring().publish();
    client.wait();
  }
};
LULL_ON_EVERY_DEVICE(RingRecords);

TEST_P(RingRecords, ASizeMustFitTheRecordAndTheRing) {
  for (const std::size_t size :
       {0UL, record_alignment, sizeof(ZeroRecord) - 1, sizeof(ZeroRecord) + record_alignment, 0xfffffff8UL})
    EXPECT_THAT([&] { write_changed([&](RecordHeader& header) { header.size = size; }); },
                fails_with(protocol, std::to_string(size) + " bytes long"));
  CopyRecord cut_short = copy(at(0, 4), at(4, 4));
  cut_short.header.size -= record_alignment;
  EXPECT_THAT([&] { write(cut_short.header); }, fails_with(protocol, "too short"));
}

TEST_P(RingRecords, AnUnknownKindIsNamed) {
  for (const int kind : {0, 255})
    EXPECT_THAT([&] { write_changed([&](RecordHeader& header) { header.kind = RecordKind(kind); }); },
                fails_with(protocol, "kind is unknown"));
}

TEST_P(RingRecords, TheWritePositionMustBeInsideTheRing) {
  for (const std::uint64_t position : {std::uint64_t(ring_capacity + record_alignment), UINT64_MAX}) {
    RawClient client = writer();
    client.ring().header().written = position;
    client.ring().ask_for_progress(1);
    EXPECT_THAT([&] { client.await_expulsion(); }, fails_with(protocol, "write position"));
  }
}

TEST_P(RingRecords, APlaceMustBeInsideARegionOfTheWriters) {
  EXPECT_NO_THROW(write(zero_record(at(region_bytes - 4, 4)).header));
  for (const auto& bad : {std::pair(at(region_bytes - 3, 4), "outside its region"),
                          std::pair(at(region_bytes + 8, 0), "outside its region"),
                          std::pair(at(8, UINT64_MAX - 3), "outside its region"),
                          std::pair(Place(RegionId(2), 0, 4), "unknown region"),
                          std::pair(Place(RegionId(0), 0, 4), "unknown region")}) {
    const auto is_refused = fails_with(protocol, bad.second);
    EXPECT_THAT([&] { write(zero_record(bad.first).header); }, is_refused);
    EXPECT_THAT([&] { write(copy(bad.first, at(0, 4)).header); }, is_refused);
    EXPECT_THAT([&] { write(copy(at(0, 4), bad.first).header); }, is_refused);
    EXPECT_THAT([&] { launch([&](LaunchBuilder& builder, auto&) { builder.place_array(0, bad.first); }); },
                is_refused);
  }
  EXPECT_THAT([&] { write(copy(at(0, 4), at(8, 8)).header); }, fails_with(protocol, "differ in size"));
}

TEST_P(RingRecords, ACopyOntoItselfHarmsOnlyItsWriter) {
  if (is_cuda()) GTEST_SKIP() << "CUDA takes such a copy";
  EXPECT_THAT([&] { write(copy(at(0, 8), at(4, 8)).header); }, fails_with(protocol, "overlap"));
}

TEST_P(RingRecords, TheNeighboursIdsMeanNothing) {
  for (const int id : {1, 2}) {
    RawClient client = offender();
    EXPECT_THAT([&] { submit(client, zero_record(Place(RegionId(id), 0, 4)).header); },
                fails_with(protocol, "unknown region"));
  }
}

TEST_P(RingRecords, AWaitMustNameAQueue) {
  for (const std::uint32_t queue : {0U, 2U, UINT32_MAX})
    EXPECT_THAT([&] { write(AfterRecord{.queue = QueueId(queue), .sequence = 1}.header); },
                fails_with(protocol, "unknown queue"));
}

TEST_P(RingRecords, ALaunchMustMatchItsKernel) {
  const auto changing = [this](auto change) {
    return [this, change] { launch([&](auto&, LaunchRecord& record) { change(record); }); };
  };
  EXPECT_THAT(changing([](auto& record) { record.program = ProgramId(2); }),
              fails_with(protocol, "unknown kernel"));
  EXPECT_THAT(changing([](auto& record) { record.kernel = 1; }), fails_with(protocol, "unknown kernel"));
  EXPECT_THAT(changing([](auto& record) { record.header.size -= record_alignment; }),
              fails_with(protocol, "do not match"));
  EXPECT_THAT(changing([](auto& record) { record.shape.block[0] = 1 << 20; }), fails_with(protocol, "block"));
}

TEST_P(RingRecords, SeededGarbageIsNamed) {
  std::mt19937 random(1);
  for (int round = 0; round < 100; ++round) {
    RawClient client = writer();
    alignas(RecordHeader) std::array<std::uint8_t, 256> bytes{};
    std::generate(bytes.begin(), bytes.end(), std::ref(random));
    // A sound size and kind let it past the first checks.
    auto& header = reinterpret_cast<RecordHeader&>(bytes);
    header.size = sizeof bytes - random() % 28 * record_alignment;
    header.kind = RecordKind(random() % 6);
    EXPECT_THAT([&] { submit(client, header); }, fails_with(protocol, "malformed ring")) << "round " << round;
  }
}

TEST_P(RingRecords, ASeededFlipOfOneBitRunsOrIsNamed) {
  std::mt19937 random(2);
  int expulsions = 0;
  constexpr int rounds = 200;
  for (int round = 0; round < rounds; ++round) {
    try {
      RawClient client = writer();
      // No one bit makes these overlap.
      const CopyRecord record = copy(at(4096, 16), at(region_bytes - 64, 16));
      const ZeroRecord zero = zero_record(at(4096, 4096));
      const RecordHeader& chosen = round % 2 ? record.header : zero.header;
      client.ring().append(chosen);
      client.ring().layout().at(0)[random() % chosen.size] ^= std::byte(1 << random() % 8);
      client.ring().publish();
      client.wait();
    } catch (const Error& error) {
      EXPECT_THAT(error.what(), testing::StartsWith("malformed ring")) << "round " << round;
      ++expulsions;
    }
  }
  EXPECT_GT(expulsions, 0);
  EXPECT_LT(expulsions, rounds);
}

}  // namespace
}  // namespace lull::test
