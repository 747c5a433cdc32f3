#include "client/src/retries.hpp"

#include <gtest/gtest.h>

namespace lull::test {
namespace {

// How often it tries again, if every try takes no time and ends with this code.
std::pair<int, Duration> tries_and_time(ErrorCode code) {
  detail::Retries retries(30s);
  const TimePoint start(1h);
  TimePoint now = start;
  int tries = 0;
  for (; const auto pause = retries.after({code, ""}, now); ++tries) now += *pause;
  return {tries, now - start};
}

TEST(Retries, WaitForADaemonAsLongAsAskedWithoutSpinning) {
  const auto [tries, time] = tries_and_time(ErrorCode::no_daemon);
  EXPECT_GE(time, 30s);
  EXPECT_LT(time, 31s);
  EXPECT_LT(tries, 200);
}

TEST(Retries, EndWithTheSixthWorkerThatIsLost) { EXPECT_EQ(tries_and_time(ErrorCode::device_lost).first, 5); }

TEST(Retries, AreNotMadeAfterARefusal) {
  for (const ErrorCode code : {ErrorCode::no_device, ErrorCode::protocol, ErrorCode::out_of_memory})
    EXPECT_EQ(tries_and_time(code).first, 0);
}

}  // namespace
}  // namespace lull::test
