#include "proto/text.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "tests/unit/dice.hpp"

namespace lull::test {
namespace {

using namespace std::string_view_literals;

TEST(Printable, TextInAnyScriptIsKept) { EXPECT_EQ(printable("a\\b é 漢 🙂"), "a\\b é 漢 🙂"); }

TEST(Printable, NothingCanSteerATerminalOrForgeALine) {
  EXPECT_EQ(printable("\x1b[2J\r\n\t\x7f\0"sv), R"(\x1b[2J\x0d\x0a\x09\x7f\x00)");
  EXPECT_EQ(printable("\u009b"), R"(\xc2\x9b)");
  EXPECT_EQ(printable_lines("a\n\tb\r\x1b\0"sv), "a\n\tb\\x0d\\x1b\\x00");
}

TEST(Printable, BrokenUtf8IsEscapedAndSwallowsNothing) {
  EXPECT_EQ(printable("caf\xe9 noir"), R"(caf\xe9 noir)");
  EXPECT_EQ(printable("\xe6\xbc"), R"(\xe6\xbc)");
  EXPECT_EQ(printable("\xc0\x8a"), R"(\xc0\x8a)") << "an overlong newline";
  EXPECT_EQ(printable("\xed\xa0\x80"), R"(\xed\xa0\x80)") << "a surrogate";
  EXPECT_EQ(printable("\xf4\x90\x80\x80"), R"(\xf4\x90\x80\x80)") << "past the last code point";
}

TEST(Printable, AnyBytesBecomeTextThatNeedsNoFurtherEscapes) {
  Dice dice;
  for (int round = 0; round < 2000; ++round) {
    std::string bytes(dice.between(0, 24), '\0');
    for (char& byte : bytes) byte = char(dice.bits());
    const std::string text = printable(bytes);
    ASSERT_TRUE(std::ranges::none_of(text, [](unsigned char c) { return c < ' ' || c == 0x7f; })) << text;
    ASSERT_EQ(printable(text), text);
  }
}

TEST(FormatBytes, TheUnitIsTheLargestThatFits) {
  EXPECT_EQ(format_bytes(0), "0 bytes");
  EXPECT_EQ(format_bytes(1), "1 byte");
  EXPECT_EQ(format_bytes(1023), "1023 bytes");
  EXPECT_EQ(format_bytes(1024), "1.0 KiB");
  EXPECT_EQ(format_bytes(3UL << 29), "1.5 GiB");
  EXPECT_EQ(format_bytes(UINT64_MAX), "16.0 EiB");
}

TEST(FormatBytes, RoundingUpCarriesIntoTheUnit) {
  EXPECT_EQ(format_bytes((1 << 20) - 100), "1023.9 KiB");
  EXPECT_EQ(format_bytes((1 << 20) - 1), "1.0 MiB");
}

}  // namespace
}  // namespace lull::test
