// The logs here are in the words of NVIDIA's driver 580, so that machines without it test them too.
#include "daemon/compile/opencl/build_log.hpp"

#include <gtest/gtest.h>

namespace lull::test {
namespace {

using namespace daemon::opencl;

TEST(BuildLog, EveryPlaceInAFileGetsTheUsersNameAndLine) {
  constexpr std::string_view text = R"(#line 1 "<options>"
#define A 1
#line 1 "a \"b\".cl"
/*
#line 500 "in a comment"
*/
  # line 40
line_40
# 7 "made.y" 2
line_7)";
  EXPECT_EQ(
      with_users_lines("In file included from <kernel>:2:\n<kernel>:6:1: error: (struct at <kernel>:8:3)\n"
                       "<kernel>:10:1: note: <kernel>: and <kernel>:1",
                       "<kernel>", text),
      "In file included from <options>:1:\na \"b\".cl:3:1: error: (struct at a \"b\".cl:40:3)\n"
      "made.y:7:1: note: <kernel>: and <kernel>:1");
}

TEST(BuildLog, AHeaderIsNotMistakenForOneWithALongerName) {
  EXPECT_EQ(
      with_users_lines("/proc/self/fd/31:2:\n/proc/self/fd/3:4:1:", "/proc/self/fd/3", "#line 1 \"a.h\"\n"),
      "/proc/self/fd/31:2:\na.h:3:1:");
}

TEST(BuildLog, OnlyNoiseIsDropped) {
  const std::string noise =
      "(): Warning: Function k is a kernel, so overriding noinline attribute. The function may be inlined "
      "when called.\n";
  const std::string news = "ptxas fatal   : Unresolved extern function 'absent'";
  EXPECT_EQ(without_noise(noise + noise + news), news);
}

TEST(BuildLog, AnOptionIsBlamedOnlyForItsOwnErrors) {
  EXPECT_TRUE(blames_an_option("<options>:1:10: fatal error: 'gone.h' file not found"));
  EXPECT_FALSE(blames_an_option("a.cl:7:2: error: nope\n<options>:2:9: note: expanded from macro 'BAD'"));
  EXPECT_FALSE(blames_an_option("In file included from <options>:1:\na.h:4:1: error: unknown type name"));
}

}  // namespace
}  // namespace lull::test
