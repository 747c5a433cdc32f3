#include <deque>
#include <future>
#include <thread>

#include "proto/ring_reader.hpp"
#include "proto/ring_writer.hpp"
#include "tests/support/errors.hpp"
#include "tests/unit/dice.hpp"

namespace lull::test {
namespace {

// Words keep a record aligned.
using Record = std::vector<std::uint64_t>;

std::size_t bytes_of(const Record& record) { return record.size() * sizeof record[0]; }

Record random_record(Dice& dice) {
  Record record(dice.one_in(50) ? max_record_bytes / 8 : 3 + dice.of_any_size(12));
  for (std::uint64_t& word : record) word = dice.bits();
  const RecordHeader header{.size = std::uint32_t(bytes_of(record)), .ends_job = 1};
  std::memcpy(record.data(), &header, sizeof header);
  return record;
}

class Ring : public testing::Test {
 protected:
  std::uint64_t append(const Record& record) {
    return writer.append(*reinterpret_cast<const RecordHeader*>(record.data()));
  }

  Record read() {
    const std::size_t words = reader.read(copy()).size() / 8;
    return {room_.begin(), room_.begin() + long(words)};
  }

  std::byte* copy() { return reinterpret_cast<std::byte*>(room_.data()); }

  Doorbell doorbell;
  RingWriter writer{doorbell};
  RingReader reader{writer.layout()};
  Dice dice;

 private:
  Record room_ = Record(max_record_bytes / 8);
};

TEST_F(Ring, ARunEndsAtTheFirstLaunchThatDiffersInMoreThanItsArguments) {
  const LaunchRecord model{.header = {.size = sizeof model, .kind = RecordKind::launch, .ends_job = 1}};
  const auto accept = [](const std::byte*) { return true; };
  for (std::size_t byte = sizeof model.header.size; byte < sizeof model; ++byte) {
    // Handing over sets this one.
    if (byte == offsetof(RecordHeader, ends_job)) continue;
    LaunchRecord changed = model;
    reinterpret_cast<std::byte*>(&changed)[byte] ^= std::byte{1};
    for (const LaunchRecord& record : {model, model, changed}) writer.append(record.header);
    writer.publish();
    reader.look();
    const bool is_argument_key = byte - offsetof(RecordHeader, key.arguments) < sizeof(std::uint32_t);
    ASSERT_EQ(reader.read_repeats(model, 9, [](const std::byte*) { return false; }), 0U);
    ASSERT_EQ(reader.read_repeats(model, 1, accept), 1U);
    ASSERT_EQ(reader.read_repeats(model, 9, accept), is_argument_key ? 2U : 1U) << byte;
    if (!is_argument_key) read();
  }
}

TEST_F(Ring, RecordsComeOutWholeAndInOrderLapAfterLap) {
  std::deque<Record> under_way;
  std::uint64_t count = 0;
  for (std::size_t total = 0; total < 6 * ring_capacity;) {
    Record record = random_record(dice);
    while (!writer.has_room(bytes_of(record))) {
      reader.look();
      ASSERT_TRUE(read() == under_way.front()) << total;
      under_way.pop_front();
      if (dice.one_in(4) || under_way.empty()) writer.header().finished = count - under_way.size();
    }
    ASSERT_EQ(append(record), ++count);
    writer.publish();
    total += bytes_of(record);
    under_way.push_back(std::move(record));
  }
  reader.look();
  for (const Record& record : under_way) ASSERT_TRUE(read() == record);
  EXPECT_EQ(reader.unread_bytes(), 0U);
}

TEST_F(Ring, BothEndsMayWorkAtOnce) {
  constexpr int count = 4000;
  const auto writing = std::async(std::launch::async, [&] {
    Dice same_dice;
    for (int i = 0; i < count; ++i) {
      const Record record = random_record(same_dice);
      while (!writer.has_room(bytes_of(record))) std::this_thread::yield();
      append(record);
      writer.publish();
    }
  });
  int intact = 0;
  for (int i = 0; i < count; ++i) {
    for (; reader.unread_bytes() == 0; std::this_thread::yield()) reader.look();
    intact += read() == random_record(dice);
    ++writer.header().finished;
  }
  EXPECT_EQ(intact, count);
}

TEST_F(Ring, AJobIsSeenWholeOrNotAtAll) {
  const AfterRecord record;
  writer.append(record.header);
  writer.append(record.header);
  reader.look();
  EXPECT_EQ(reader.unread_bytes(), 0U);
  writer.publish();
  EXPECT_EQ(reader.unread_bytes(), 0U);
  reader.look();
  for (const int ends_job : {0, 1})
    EXPECT_EQ(int(reader.read(copy())[offsetof(RecordHeader, ends_job)]), ends_job);
}

TEST_F(Ring, ARecordStaysUntilItHasFinished) {
  const AfterRecord record;
  while (writer.has_room(sizeof record)) writer.append(record.header);
  EXPECT_EQ(writer.last_sequence(), ring_capacity / sizeof record);
  writer.publish();
  reader.look();
  while (reader.unread_bytes()) read();
  EXPECT_FALSE(writer.has_room(sizeof record));
  writer.header().finished = writer.last_sequence() / 2 + 1;
  EXPECT_TRUE(writer.has_room(ring_capacity / 2));
  EXPECT_FALSE(writer.has_room(ring_capacity / 2 + 2 * sizeof record));
  EXPECT_EQ(writer.oldest().position, writer.oldest().sequence * sizeof record);
  writer.header().finished = writer.last_sequence();
  EXPECT_TRUE(writer.has_room(ring_capacity));
}

TEST_F(Ring, TheDoorbellRingsOnlyForAWorkerThatNeedsIt) {
  std::uint32_t sleep = 1;
  const auto rings_with = [&](bool asleep, bool comes_back) {
    doorbell.rings = 0;
    doorbell.asleep = asleep ? sleep : 0;
    writer.header().attention = comes_back ? Attention::comes_back : Attention::needs_ringing;
    append(random_record(dice));
    writer.publish();
    return doorbell.rings > 0;
  };
  EXPECT_TRUE(rings_with(true, false));
  EXPECT_FALSE(rings_with(true, false)) << "it was woken from this sleep already";
  ++sleep;
  EXPECT_TRUE(rings_with(true, false));
  ++sleep;
  EXPECT_FALSE(rings_with(true, true));
  EXPECT_FALSE(rings_with(false, false));
}

TEST_F(Ring, TheEarliestWishIsKeptUntilItComesTrue) {
  RingHeader& header = writer.header();
  for (const std::uint64_t sequence : {7, 5, 9}) {
    writer.block(sequence, 0, TimePoint());
    writer.ask_for_progress(sequence);
  }
  EXPECT_EQ(header.notify_at, 5U);
  for (header.finished = 0; header.wakeups == 0 && header.finished < 9; header.wake_if_wished())
    ++header.finished;
  EXPECT_EQ(header.finished, 5U);
  EXPECT_EQ(header.wake_at, no_wish);
}

TEST_F(Ring, AWritePositionOutOfRangeIsMalformed) {
  append(random_record(dice));
  writer.publish();
  reader.look();
  const std::size_t position = bytes_of(read());
  append(random_record(dice));
  for (const std::uint64_t written : {position - 8, position + ring_capacity + 8, UINT64_MAX}) {
    writer.header().written = written;
    reader.look();
    EXPECT_THAT([&] { read(); }, fails_with(ErrorCode::protocol, "write position"));
  }
}

TEST_F(Ring, GarbageNeverYieldsAnUnsoundRecord) {
  RingLayout& layout = writer.layout();
  std::uint64_t position = 0;
  int refusals = 0;
  while (position < 3 * ring_capacity && refusals < 100'000) {
    const auto size = std::uint32_t(dice.of_any_size(dice.one_in(8) ? 32 : 18) << dice.between(0, 3));
    std::memcpy(layout.at(position), &size, sizeof size);
    const std::uint64_t unread = dice.of_any_size(dice.one_in(2) ? 64 : 22);
    layout.header.written = position + unread;
    reader.look();
    try {
      const std::size_t got = reader.read(copy()).size();
      ASSERT_EQ(got, size);
      ASSERT_TRUE(got >= sizeof(RecordHeader) && got <= max_record_bytes && got % record_alignment == 0)
          << got;
      ASSERT_TRUE(got <= unread && unread <= ring_capacity) << unread;
      ASSERT_EQ(std::memcmp(copy(), layout.at(position), got), 0);
      position += got;
    } catch (const Error& error) {
      ASSERT_EQ(error.code(), ErrorCode::protocol);
      ++refusals;
    }
  }
  EXPECT_GE(position, 3 * ring_capacity);
  EXPECT_GT(refusals, 1000);
}

}  // namespace
}  // namespace lull::test
