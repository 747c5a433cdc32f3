#include "proto/conversion.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <cstring>

namespace lull {
namespace {

// Holds every 64-bit integer and every double exactly.
using Number = long double;
static_assert(LDBL_MANT_DIG >= 64);

constexpr int half_fraction_bits = 10;
constexpr int half_least_exponent = -14;
constexpr std::uint16_t half_sign = 0x8000;
constexpr std::uint16_t half_infinity = 0x7c00;

Number from_half(std::uint16_t bits) {
  const int exponent = (bits & half_infinity) >> half_fraction_bits;
  const int fraction = bits & ((1 << half_fraction_bits) - 1);
  const int whole = exponent ? 1 << half_fraction_bits : 0;
  Number size = std::ldexp(Number(whole + fraction),
                           std::max(exponent, 1) - 1 + half_least_exponent - half_fraction_bits);
  if ((bits & half_infinity) == half_infinity) size = fraction ? NAN : INFINITY;
  return bits & half_sign ? -size : size;
}

std::uint16_t to_half(Number number) {
  const std::uint16_t sign = std::signbit(number) ? half_sign : 0;
  if (!std::isfinite(number)) return sign | half_infinity | (std::isnan(number) ? 0x200 : 0);
  const int exponent = std::max(std::ilogb(number), half_least_exponent);
  // Rounding up carries into the exponent, as it should.
  const auto fraction = int(std::nearbyint(std::ldexp(std::abs(number), half_fraction_bits - exponent)));
  return sign |
         std::min<int>(((exponent - half_least_exponent) << half_fraction_bits) + fraction, half_infinity);
}

template <class T>
T load(const std::byte* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

Number read_lane(Type type, const std::byte* from) {
  if (type.scalar == Scalar::floating) {
    if (type.width == 2) return from_half(load<std::uint16_t>(from));
    return type.width == 4 ? load<float>(from) : type.width == 8 ? load<double>(from) : load<Number>(from);
  }
  std::uint64_t bits = 0;
  std::memcpy(&bits, from, type.width);
  const int unused = 64 - 8 * type.width;
  return type.scalar == Scalar::signed_integer ? Number(std::int64_t(bits << unused) >> unused)
                                               : Number(bits);
}

// Returns whether it fits. Floating point may round, but not overflow.
bool write_lane(Number number, Scalar scalar, std::size_t width, std::byte* to) {
  if (scalar == Scalar::floating) {
    if (width == 2) std::memcpy(to, std::array{to_half(number)}.data(), width);
    if (width == 4) std::memcpy(to, std::array{float(number)}.data(), width);
    if (width == 8) std::memcpy(to, std::array{double(number)}.data(), width);
    return width >= 2 && std::isinf(read_lane(Type::number(scalar, width), to)) == std::isinf(number);
  }
  const Number half_range = Number(std::uint64_t(1) << (8 * width - 1));
  const Number least = scalar == Scalar::signed_integer || scalar == Scalar::integer ? -half_range : 0;
  const Number end = scalar == Scalar::boolean          ? 2
                     : scalar == Scalar::signed_integer ? half_range
                                                        : 2 * half_range;
  if (!(number >= least && number < end)) return false;
  const std::uint64_t bits = number < 0 ? std::uint64_t(std::int64_t(number)) : std::uint64_t(number);
  std::memcpy(to, &bits, width);
  return (number < 0 ? Number(std::int64_t(bits)) : Number(bits)) == number;
}

bool is_number(Type type) {
  const std::size_t widest = type.scalar == Scalar::floating ? sizeof(Number) : 8;
  return type.scalar != Scalar::opaque && std::has_single_bit(type.width) && type.width <= widest;
}

bool same_elements(Type given, Type wanted) {
  if (!is_number(given) || !is_number(wanted)) return true;
  // Text and pixels come as char, signed char and unsigned char alike.
  if (given.width == 1 && wanted.width == 1) return true;
  return given.scalar == wanted.scalar && given.width == wanted.width;
}

}  // namespace

std::string to_string(Type type) {
  if (type.scalar == Scalar::opaque) return type.size ? fmt::format("{}-byte struct", type.size) : "void";
  constexpr std::array names{"", "bool", "int", "uint", "float", "integer", "number"};
  std::string name = names.at(std::size_t(type.scalar));
  if (type.scalar != Scalar::boolean) name += std::to_string(8 * type.width);
  return type.lanes > 1 ? fmt::format("{}x{}", name, type.lanes) : name;
}

std::optional<std::string> convert_value(Type given, const void* data, Type wanted, std::byte* out) {
  const bool is_bytes = !is_number(given) || (!is_number(wanted) && given.width == 1 && given.lanes > 1);
  if (is_bytes && given.size == wanted.size) {
    std::memcpy(out, data, wanted.size);
    return std::nullopt;
  }
  // The types of a struct's fields are unknown, so numbers could only be packed by guessing.
  if (!is_bytes && !is_number(wanted))
    return fmt::format("it takes a {}, not a {}; pass a struct or its bytes", to_string(wanted),
                       to_string(given));
  const bool has_padding =
      given.size == wanted.size && given.lanes > wanted.lanes && same_elements(given, wanted);
  if (is_bytes || (given.lanes != wanted.lanes && !has_padding))
    return fmt::format("it takes a {}, not a {}", to_string(wanted), to_string(given));

  Scalar scalar = wanted.scalar;
  if (scalar == Scalar::untyped)
    scalar = given.scalar == Scalar::floating ? Scalar::floating : Scalar::integer;
  for (std::size_t lane = 0; lane < wanted.lanes; ++lane) {
    const Number number = read_lane(given, static_cast<const std::byte*>(data) + lane * given.width);
    if (write_lane(number, scalar, wanted.width, out + lane * wanted.width)) continue;
    const std::string text =
        given.scalar == Scalar::floating ? fmt::format("{}", double(number)) : fmt::format("{:.0f}", number);
    return fmt::format("{} does not fit in {}", text, to_string(Type::number(wanted.scalar, wanted.width)));
  }
  return std::nullopt;
}

std::optional<std::string> check_array(Type given, std::uint64_t offset, std::uint64_t bytes, Type wanted) {
  const bool is_raw = !is_number(given) && given.size == 1;
  const bool differs_in_size = !is_number(given) && !is_raw && wanted.size && given.size % wanted.size &&
                               wanted.size % std::max(given.size, 1U);
  if (!same_elements(given, wanted) || differs_in_size)
    return fmt::format("it takes an array of {}, not of {}", to_string(wanted), to_string(given));
  if (wanted.size && bytes % wanted.size)
    return fmt::format("{} bytes are not a whole number of {} elements", bytes, to_string(wanted));
  // The device faults on a misaligned number or vector.
  const std::uint32_t alignment = std::has_single_bit(wanted.size) ? wanted.size : wanted.width;
  if (is_number(wanted) && offset % alignment)
    return fmt::format("the slice starts at byte {}, which is not aligned for {}", offset, to_string(wanted));
  return std::nullopt;
}

}  // namespace lull
