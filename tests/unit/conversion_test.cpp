#include "proto/conversion.hpp"

#include <gmock/gmock.h>

#include <bit>
#include <cfloat>
#include <cmath>
#include <utility>

#include "tests/unit/dice.hpp"

namespace lull::test {
namespace {

using std::array;
using std::nullopt;
using testing::HasSubstr;

constexpr Type half = Type::number(Scalar::floating, 2);
constexpr Type float3{Scalar::floating, 4, 3, 16};

struct Range {
  float low, high;
  bool operator==(const Range&) const = default;
};

template <class To, class From>
std::optional<To> converted(const From& value, Type wanted = type_of<To>, Type given = type_of<From>) {
  To result{};
  if (convert_value(given, &value, wanted, reinterpret_cast<std::byte*>(&result))) return nullopt;
  return result;
}

template <class From>
std::string refusal(const From& value, Type wanted) {
  std::vector<std::byte> out(wanted.size);
  return convert_value(type_of<From>, &value, wanted, out.data()).value_or("accepted");
}

template <class To, class From>
void expect_kept_if_in_range(From value) {
  EXPECT_EQ(converted<To>(value), std::in_range<To>(value) ? std::optional(To(value)) : nullopt)
      << value << " as " << to_string(type_of<To>);
}

template <class... To>
void expect_each_kept_if_in_range(std::uint64_t bits) {
  (expect_kept_if_in_range<To>(bits), ...);
  (expect_kept_if_in_range<To>(std::int64_t(bits)), ...);
  (expect_kept_if_in_range<To>(std::int16_t(bits)), ...);
}

TEST(Conversion, AnIntegerIsKeptExactlyIfItIsInRange) {
  std::vector<std::uint64_t> sizes;
  for (int bit = 0; bit < 64; ++bit)
    for (const int step : {-1, 0, 1}) sizes.push_back((1UL << bit) + step);
  for (Dice dice; sizes.size() < 2000;) sizes.push_back(dice.of_any_size());
  for (const std::uint64_t size : sizes)
    for (const std::uint64_t bits : {size, -size})
      expect_each_kept_if_in_range<std::int8_t, std::uint8_t, short, unsigned short, int, unsigned, long,
                                   unsigned long>(bits);
}

TEST(Conversion, OnlyAWholeRealBecomesAnInteger) {
  EXPECT_EQ(converted<int>(-7.0), -7);
  EXPECT_EQ(converted<unsigned>(-0.0), 0U);
  EXPECT_EQ(converted<long>(-0x1p63), INT64_MIN);
  for (const double real : {0.5, -1e-300, 0x1p63, HUGE_VAL, std::nan("")})
    EXPECT_EQ(converted<long>(real), nullopt) << real;
}

TEST(Conversion, ARealMayRoundButNotOverflow) {
  EXPECT_EQ(converted<float>(0.1), 0.1F);
  EXPECT_EQ(converted<float>(16'777'217), 16'777'216.0F);
  EXPECT_EQ(converted<float>(double(FLT_MAX)), FLT_MAX);
  EXPECT_EQ(converted<float>(-HUGE_VAL), -HUGE_VALF);
  EXPECT_TRUE(std::isnan(converted<float>(std::nan("")).value_or(0)));
  EXPECT_EQ(refusal(1e39, type_of<float>), "1e+39 does not fit in float32");
}

TEST(Conversion, ABoolIsZeroOrOne) {
  EXPECT_EQ(converted<bool>(0), false);
  EXPECT_EQ(converted<bool>(1.0), true);
  EXPECT_EQ(refusal(2, type_of<bool>), "2 does not fit in bool");
  EXPECT_EQ(refusal(-1, type_of<bool>), "-1 does not fit in bool");
}

TEST(Conversion, HalvesHaveTheirStandardBits) {
  EXPECT_EQ(converted<std::uint16_t>(1, half), 0x3c00);
  EXPECT_EQ(converted<std::uint16_t>(-0.0, half), 0x8000);
  EXPECT_EQ(converted<std::uint16_t>(0x1p-24, half), 0x0001);
  EXPECT_EQ(converted<std::uint16_t>(65519, half), 0x7bff);
  EXPECT_EQ(converted<std::uint16_t>(HUGE_VAL, half), 0x7c00);
  for (const double large : {65520.0, 1e300}) EXPECT_EQ(converted<std::uint16_t>(large, half), nullopt);
}

TEST(Conversion, EveryHalfComesBackAndTiesGoToTheEvenOne) {
  const auto value_of = [](std::uint16_t bits) {
    return converted<double>(bits, type_of<double>, half).value();
  };
  for (std::uint16_t bits = 0; bits < 0x7bff; ++bits) {
    ASSERT_EQ(converted<std::uint16_t>(-value_of(bits), half), bits | 0x8000);
    ASSERT_EQ(converted<std::uint16_t>((value_of(bits) + value_of(bits + 1)) / 2, half), bits + bits % 2);
  }
}

TEST(Conversion, AParameterOfUnknownSignTakesEither) {
  constexpr Type integer = Type::number(Scalar::integer, 4);
  EXPECT_EQ(converted<int>(-1L, integer), -1);
  EXPECT_EQ(converted<unsigned>(long(UINT32_MAX), integer), UINT32_MAX);
  EXPECT_EQ(converted<int>(1L << 32, integer), nullopt);
}

TEST(Conversion, AnUntypedParameterKeepsTheKindOfItsArgument) {
  constexpr Type untyped = Type::number(Scalar::untyped, 4);
  EXPECT_EQ(converted<float>(2.0, untyped), 2.0F);
  EXPECT_EQ(converted<int>(2L, untyped), 2);
}

TEST(Conversion, AVectorIsConvertedLaneByLane) {
  EXPECT_EQ((converted<array<float, 2>>(array{1, 2})), (array{1.0F, 2.0F}));
  EXPECT_EQ(refusal(array{1, 256}, type_of<array<std::uint8_t, 2>>), "256 does not fit in uint8");
  EXPECT_THAT(refusal(array{1, 2}, type_of<double>), HasSubstr("not a int32x2"));
  EXPECT_THAT(refusal(1.0, type_of<array<float, 2>>), HasSubstr("float32x2"));
  EXPECT_THAT(refusal(array<std::uint8_t, 4>{}, type_of<int>), HasSubstr("uint8x4"));
}

TEST(Conversion, AVectorOfThreeMayComeWithItsPadding) {
  EXPECT_EQ((converted<array<float, 4>>(array{1, 2, 3}, float3)), (array<float, 4>{1, 2, 3, 0}));
  EXPECT_EQ((converted<array<float, 4>>(array<float, 4>{1, 2, 3, 0}, float3)), (array<float, 4>{1, 2, 3, 0}));
  EXPECT_THAT(refusal(array{1, 2, 3, 0}, float3), HasSubstr("int32x4"));
  EXPECT_EQ(refusal(array<std::int8_t, 4>{-1}, {Scalar::unsigned_integer, 1, 3, 4}),
            "-1 does not fit in uint8");
}

TEST(Conversion, NumbersNeverBecomeAStruct) {
  EXPECT_EQ(refusal(array{1, 2}, type_of<Range>),
            "it takes a 8-byte struct, not a int32x2; pass a struct or its bytes");
  EXPECT_EQ(converted<Range>(array{1.0F, 2.0F}), nullopt);
  EXPECT_EQ(converted<Range>(1.0), nullopt);
}

TEST(Conversion, StructsAndBytesOfTheRightSizeAreCopied) {
  const Range range{1, 2};
  EXPECT_EQ(converted<Range>(range), range);
  EXPECT_EQ(converted<Range>(std::bit_cast<array<std::byte, 8>>(range)), range);
  EXPECT_EQ(converted<Range>(std::bit_cast<array<char, 8>>(range)), range);
  EXPECT_EQ((converted<array<float, 2>>(range)), (array{1.0F, 2.0F}));
  EXPECT_EQ(refusal(range, Type::bytes(12)), "it takes a 12-byte struct, not a 8-byte struct");
  EXPECT_EQ(converted<Range>(array<char, 7>{}), nullopt);
}

std::string array_refusal(Type given, std::uint64_t offset, std::uint64_t bytes, Type wanted) {
  return check_array(given, offset, bytes, wanted).value_or("accepted");
}

TEST(ArrayCheck, ElementsMustBeOfTheSameKindAndWidth) {
  EXPECT_EQ(array_refusal(type_of<int>, 0, 16, type_of<float>), "it takes an array of float32, not of int32");
  EXPECT_THAT(array_refusal(type_of<double>, 0, 16, type_of<float>), HasSubstr("float64"));
  EXPECT_THAT(array_refusal(Type::bytes(12), 0, 24, Type::bytes(8)), HasSubstr("12-byte"));
  EXPECT_EQ(array_refusal(type_of<float>, 0, 32, float3), "accepted");
  EXPECT_EQ(array_refusal(type_of<char>, 0, 3, type_of<unsigned char>), "accepted");
}

TEST(ArrayCheck, RawBytesSuitEverythingAndEverythingSuitsVoid) {
  EXPECT_EQ(array_refusal(type_of<std::byte>, 0, 24, type_of<double>), "accepted");
  EXPECT_EQ(array_refusal(Type::bytes(12), 12, 36, Type{}), "accepted");
}

TEST(ArrayCheck, ElementsMustBeWholeAndAligned) {
  EXPECT_THAT(array_refusal(type_of<float>, 0, 12, float3), HasSubstr("not a whole number"));
  EXPECT_THAT(array_refusal(type_of<float>, 4, 16, float3), HasSubstr("byte 4, which is not aligned"));
  EXPECT_EQ(array_refusal(type_of<float>, 4, 12, type_of<array<float, 3>>), "accepted");
}

}  // namespace
}  // namespace lull::test
