// What lull knows about a kernel's parameters, and about the values and arrays given for them.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <lull/error.hpp>
#include <string>
#include <type_traits>
#include <vector>

namespace lull {

// The values are those of `Type.Scalar` in lull.proto.
enum class Scalar : std::uint8_t {
  opaque = 0,  // a struct, void or raw bytes: only the size can be checked
  boolean = 1,
  signed_integer = 2,
  unsigned_integer = 3,
  floating = 4,
  integer = 5,  // of unknown sign, as PTX has them
  untyped = 6,  // a number of known width alone, as a cubin has them
};

// A scalar, a vector of scalars, or an opaque run of bytes.
struct Type {
  Scalar scalar = Scalar::opaque;
  std::uint8_t width = 0;   // bytes in one lane; 0 if opaque
  std::uint16_t lanes = 0;  // 1 for a scalar; 0 if opaque
  std::uint32_t size = 0;   // with padding, so 16 for OpenCL's float3; 0 if unknown, as for void

  static constexpr Type number(Scalar scalar, std::size_t width, std::size_t lanes = 1) {
    return {scalar, std::uint8_t(width), std::uint8_t(lanes), std::uint32_t(width * lanes)};
  }
  static constexpr Type bytes(std::size_t size) { return {Scalar::opaque, 0, 0, std::uint32_t(size)}; }

  constexpr bool operator==(const Type& other) const {
    return std::bit_cast<std::uint64_t>(*this) == std::bit_cast<std::uint64_t>(other);
  }
};

// Such as "float32", "uint8x4" or "12-byte struct".
LULL_API std::string to_string(Type type);

template <class T>
inline constexpr Type type_of = [] {
  if constexpr (std::is_same_v<T, bool>) return Type::number(Scalar::boolean, 1);
  if constexpr (std::is_floating_point_v<T>) return Type::number(Scalar::floating, sizeof(T));
  if constexpr (std::is_integral_v<T>)
    return Type::number(std::is_signed_v<T> ? Scalar::signed_integer : Scalar::unsigned_integer, sizeof(T));
  return Type::bytes(sizeof(T));
}();

template <class T, std::size_t N>
inline constexpr Type type_of<std::array<T, N>> = (std::is_arithmetic_v<T> && N <= 16)
                                                      ? Type::number(type_of<T>.scalar, sizeof(T), N)
                                                      : Type::bytes(sizeof(std::array<T, N>));

struct Parameter {
  // The values are those of `Parameter.Kind` in lull.proto.
  enum class Kind : std::uint8_t {
    value = 0,
    pointer = 1,
    local = 2,             // OpenCL local memory
    value_or_pointer = 3,  // 64 bits in PTX or a cubin, which do not tell the two apart
    unsupported = 4,       // an image, sampler or pipe
  };

  std::string name;       // empty where the program does not keep it
  std::string type_name;  // as a user would write it, such as "const float*"
  Kind kind = Kind::value;
  Type type;               // of the value, or of one element behind the pointer
  bool read_only = false;  // a pointer to const or to constant memory
};

struct Signature {
  std::string name;    // as in the source, with its namespaces and template arguments
  std::string symbol;  // as the driver knows it
  std::vector<Parameter> parameters;
};

}  // namespace lull
