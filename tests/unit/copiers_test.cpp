#include "client/src/copiers.hpp"

#include <gmock/gmock.h>

#include <array>
#include <latch>

namespace lull::detail {
namespace {

constexpr std::size_t threads = Copiers::most_threads;

TEST(Copiers, ACopyGoesOnWhileAnotherHoldsUpAllHelpers) {
  Copiers copiers;
  std::latch held_up(threads);
  std::latch released(1);
  const std::jthread other([&] {
    copiers.run(threads, [&](std::size_t) {
      held_up.count_down();
      released.wait();
    });
  });
  held_up.wait();
  std::array<int, threads> calls{};
  copiers.run(threads, [&](std::size_t thread) { ++calls.at(thread); });
  released.count_down();
  EXPECT_THAT(calls, testing::Each(1));
}

TEST(Copiers, AFailureIsThrownOnceEveryShareHasRun) {
  Copiers copiers;
  std::array<int, threads> calls{};
  const auto share = [&](std::size_t thread) {
    ++calls.at(thread);
    if (thread == 1) throw std::runtime_error("failed");
  };
  EXPECT_THROW(copiers.run(threads, share), std::runtime_error);
  EXPECT_THAT(calls, testing::Each(1));
}

}  // namespace
}  // namespace lull::detail
