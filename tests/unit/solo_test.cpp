#include <gtest/gtest.h>

#include <lull/solo.hpp>
#include <thread>

namespace lull::test {
namespace {

using detail::Solo;

// A solo ends for good, so each test has a process of its own.
template <class Check>
void in_a_new_process(Check check) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(std::_Exit(!check()), testing::ExitedWithCode(0), "");
}

bool has_solo() {
  const bool has = Solo::enter();
  if (has) Solo::leave();
  return has;
}

bool takes_solo() {
  Solo::join();
  Solo::begin();
  return has_solo();
}

TEST(Solo, NoCountIsLostWhenAnotherThreadArrives) {
  in_a_new_process([] {
    constexpr std::uint32_t each = 300'000;
    Solo::Word count = 0;
    std::atomic<bool> is_done = false;
    if (!takes_solo()) return false;
    std::jthread other([&] {
      for (std::uint32_t step = 0; step < each; ++step) Solo::add(count, 1);
      is_done = true;
    });
    std::uint32_t own = 0;
    for (; !is_done; ++own) Solo::add(count, 1);
    return count == own + each && !takes_solo();
  });
}

TEST(Solo, ItComesBackAfterLullsOwnThreadsHaveHelped) {
  in_a_new_process([] {
    Solo::Word count = 0;
    if (!takes_solo()) return false;
    Solo::pause();
    const bool has_paused = !has_solo();
    std::thread([&] {
      Solo::become_guest();
      Solo::add(count, 1);
    }).join();
    return has_paused && count == 1 && takes_solo();
  });
}

}  // namespace
}  // namespace lull::test
