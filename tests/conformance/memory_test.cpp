#include <fstream>

#include "tests/conformance/conformance.hpp"

namespace lull::test {
namespace {

class Memories : public Conformance {};
LULL_ON_EVERY_DEVICE(Memories);

TEST_P(Memories, EverySizeAndOffsetComesBackWhole) {
  for (const std::size_t count : {1UL, 127UL, 65'537UL, 262'145UL, 1'300'001UL, 11'000'003UL}) {
    const Words words = random_words(count + 3, count);
    const auto buffer = gpu().buffer<unsigned>(count + 2);
    buffer.slice(1, count).write(std::span(words).subspan(3));
    Words expected{0};
    expected.insert(expected.end(), words.begin() + 3, words.end());
    expected.push_back(0);
    EXPECT_TRUE(buffer.to_vector() == expected) << count;
  }
}

TEST_P(Memories, KernelsWorkOnOrdinaryMemoryOfAnySize) {
  const Kernel combine = kernel("combine");
  for (const std::size_t count : {3UL, 100'000UL, 3'000'001UL}) {
    const Words from = random_words(count, 1);
    Words to = random_words(count, 2);
    Words expected = to;
    for (std::size_t i = 0; i < count; ++i) expected[i] = stepped(expected[i], from[i]);
    combine(over(count), from, to, count);
    EXPECT_TRUE(to == expected) << count;
  }
}

TEST_P(Memories, NewMemoryIsZeroEvenWhereOldWas) {
  const Kernel advance = kernel("advance");
  for (int round = 0; round < 3; ++round) {
    const auto read_first = gpu().buffer<unsigned>(5000);
    const auto run_first = gpu().buffer<unsigned>(5000);
    const auto pinned = gpu().host_array<unsigned>(5000);
    EXPECT_THAT(read_first.to_vector(), Each(0U));
    EXPECT_THAT(words_of(pinned), Each(0U));
    for (const Memory& memory : std::array<Memory, 3>{read_first, run_first, pinned})
      advance(over(5000), memory, 9, 5000);
    EXPECT_THAT(run_first.to_vector(), Each(9U));
    EXPECT_THAT(words_of(pinned), Each(9U));
  }
}

TEST_P(Memories, AWriteThroughASliceShowsInItsParent) {
  const Kernel advance = kernel("advance");
  Words expected = random_words(1024);
  const auto buffer = gpu().to_device(expected);
  const auto pinned = gpu().host_array<unsigned>(1024);
  pinned.write_bytes(std::as_bytes(std::span(expected)));
  for (const std::size_t first : {0, 1, 3, 128, 129, 1000}) {
    advance(over(24), buffer.slice(first, 24), first, 24);
    advance(over(24), pinned.slice(first, 24), first, 24);
    for (std::size_t i = first; i < first + 24; ++i) expected[i] = stepped(expected[i], first);
  }
  EXPECT_EQ(buffer.to_vector(), expected);
  EXPECT_EQ(words_of(pinned), expected);
}

TEST_P(Memories, CopiesGoEveryWay) {
  const Words words = random_words(70'001);
  const auto first = gpu().host_array<unsigned>(words.size());
  const auto second = gpu().host_array<unsigned>(words.size());
  const auto third = gpu().host_array<unsigned>(words.size());
  const auto one = gpu().buffer<unsigned>(words.size());
  const auto other = gpu().buffer<unsigned>(words.size());
  std::ranges::copy(words, first.begin());
  const Queue queue = gpu().queue();
  queue.copy(first, one);
  queue.copy(one, other);
  queue.copy(other, second);
  queue.copy(second, third);
  third.wait();
  EXPECT_TRUE(words_of(third) == words);
}

TEST_P(Memories, MismatchesAreRefused) {
  constexpr auto invalid = ErrorCode::invalid_argument;
  const auto buffer = gpu().buffer<int>(8);
  EXPECT_THAT([&] { buffer.slice(4, 5); }, fails_with(invalid, "slice"));
  EXPECT_THAT([&] { buffer.slice(SIZE_MAX, 2); }, fails_with(invalid, "slice"));
  EXPECT_THAT([&] { buffer.write(std::vector<int>(9)); }, fails_with(invalid, "36", "32"));
  EXPECT_THAT([&] { gpu().queue().copy(buffer, gpu().buffer<int>(7)); }, fails_with(invalid, "32", "28"));
  EXPECT_THAT([&] { gpu().queue().copy(buffer, gpu().buffer<float>(8)); }, fails_with(invalid, "float32"));
  EXPECT_THAT([&] { gpu().queue().copy(buffer.slice(0, 4), buffer.slice(2, 4)); },
              fails_with(invalid, "overlap"));
}

TEST_P(Memories, WhatIsDroppedWhileInUseOutlivesItsJob) {
  const Queue queue = gpu().queue();
  const auto result = gpu().buffer<unsigned>(1);
  {
    const auto passing = gpu().to_device(Words{2});
    const Kernel combine = kernel("combine");
    queue.submit(kernel("dawdle"), over(1), passing, a_while, 3);
    queue.submit(combine, over(1), passing, result, 1);
  }
  const auto successor = gpu().to_device(Words{1000});
  EXPECT_THAT(result.to_vector(), ElementsAre(stepped(2, 3)));
  EXPECT_THAT(successor.to_vector(), ElementsAre(1000));
}

TEST_P(Memories, TooMuchIsRefusedAtOnce) {
  EXPECT_THAT([&] { gpu().buffer<char>(1UL << 43); }, fails_with(ErrorCode::out_of_memory, "8.0 TiB"));
  EXPECT_THAT([&] { gpu().host_array<char>(1UL << 43); }, fails_with(ErrorCode::out_of_memory, "8.0 TiB"));
  EXPECT_THAT([&] { gpu().buffer<double>(SIZE_MAX / 2); },
              fails_with(ErrorCode::out_of_memory, "out of memory"));
  EXPECT_THAT(gpu().to_device(Words{4}).to_vector(), ElementsAre(4));
}

TEST_P(Memories, ExhaustionIsAnErrorThatAFreeCures) {
  const std::size_t piece = std::size_t(is_gpu() ? 8 : 1) << 30;
  const auto kept = gpu().to_device(Words{4});
  std::vector<Buffer<char>> pieces;
  const auto fill = [&] {
    EXPECT_THAT(
        [&] {
          while (pieces.size() < 4096) pieces.push_back(gpu().buffer<char>(piece));
        },
        fails_with(ErrorCode::out_of_memory, "memory"));
    return pieces.size();
  };
  // An earlier test's worker may still be freeing its memory. Only a round that gains nothing shows that the
  // cure was ours.
  EXPECT_TRUE(eventually([&] {
    const std::size_t before = fill();
    if (before == 0) return HasFailure();
    pieces.pop_back();
    const std::size_t after = fill();
    EXPECT_GE(after, before);
    return after <= before;
  }));
  EXPECT_THAT(kept.to_vector(), ElementsAre(4));
}

std::pair<long, long> mappings_and_descriptors(pid_t process) {
  const std::filesystem::path folder = fmt::format("/proc/{}", process);
  std::ifstream maps(folder / "maps");
  long shared = 0;
  for (std::string line; std::getline(maps, line);) shared += line.find("memfd:lull") != line.npos;
  return {shared, std::distance(std::filesystem::directory_iterator(folder / "fd"), {})};
}

TEST_P(Memories, AllocatingAndReleasingLeavesNothingBehind) {
  const Kernel advance = kernel("advance");
  const auto churn = [&](int rounds) {
    for (int round = 0; round < rounds; ++round) {
      const auto buffer = gpu().buffer<unsigned>(1 + round % 1000);
      const auto pinned = gpu().host_array<unsigned>(1 + round % 500);
      const Queue queue = gpu().queue();
      queue.submit(advance, over(1), buffer, 1, 1);
      if (round % 10 == 0) {
        EXPECT_THROW(queue.submit(advance, grid(1, 1 << 20), buffer, 1, 1), Error);
      }
      queue.submit(advance, over(1), pinned, round, 1).wait();
      ASSERT_EQ(pinned[0], unsigned(round));
    }
  };
  churn(1000);
  const auto usage = [&] {
    return std::pair(mappings_and_descriptors(::getpid()), mappings_and_descriptors(worker_of("test")));
  };
  const auto before = usage();
  churn(5000);
  EXPECT_EQ(usage(), before);
}

TEST_P(Memories, AWorkerKeepsNothingOfAClientThatHasLeft) {
  pid_t worker = 0;
  {
    const Client visitor = another_client({.name = "visitor"});
    Words words(1000);
    kernel(visitor, "advance")(over(1000), words, 1, 1000);
    worker = worker_of("visitor");
    EXPECT_GT(mappings_and_descriptors(worker).first, 2);
  }
  // Its doorbell and its counters.
  EXPECT_TRUE(eventually([&] { return mappings_and_descriptors(worker).first == 2; }));
}

}  // namespace
}  // namespace lull::test
