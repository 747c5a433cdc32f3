#pragma once

#include <concepts>
#include <cstddef>
#include <iterator>
#include <lull/memory.hpp>
#include <lull/signature.hpp>
#include <type_traits>

namespace lull {

// The size of an OpenCL `local` parameter.
struct Local {
  std::size_t bytes;
};
constexpr Local local(std::size_t bytes) { return {bytes}; }

namespace detail {
template <class T>
concept LullMemory = std::derived_from<std::remove_cvref_t<T>, Memory>;

template <class T>
concept OrdinaryArray = !LullMemory<T> && requires(T & array) {
  std::data(array);
  std::size(array);
};

template <class T>
concept PlainValue = std::is_trivially_copyable_v<T> && !std::is_pointer_v<T> && !OrdinaryArray<T> &&
                     !std::is_null_pointer_v<T> && !std::is_same_v<T, Local>;
}  // namespace detail

// One argument of a kernel. It refers to its object, which has to live only until the call returns.
struct Argument {
  enum class Kind : std::uint8_t {
    value,     // a number, converted to the parameter's type if it fits; or a vector or struct
    memory,    // a buffer or host array
    ordinary,  // any other contiguous array; also a vector, such as a float4, if the parameter is one
    local,
    null,
  };

  Argument(const Memory& memory) : kind(Kind::memory), data(&memory) {}
  Argument(Local local) : kind(Kind::local), bytes(local.bytes) {}
  Argument(std::nullptr_t) : kind(Kind::null) {}

  template <detail::PlainValue T>
  requires(!std::is_same_v<T, Argument>) Argument(const T& value)
      : Argument(Kind::value, type_of<T>, &value, sizeof(T)) {}

  template <detail::OrdinaryArray T,
            class Element = std::remove_pointer_t<decltype(std::data(std::declval<T&>()))>>
  Argument(T&& array)  // NOLINT(bugprone-forwarding-reference-overload): the concept excludes Argument
      : Argument(Kind::ordinary, type_of<std::remove_cv_t<Element>>, std::data(array),
                 std::size(array) * sizeof(Element), !std::is_const_v<Element>) {
    static_assert(std::is_trivially_copyable_v<Element>);
  }

  // For types that are known only at run time.
  Argument(Kind kind, Type type, const void* data, std::size_t bytes, bool writable = false)
      : kind(kind), writable(writable), type(type), data(data), bytes(bytes) {}

  Kind kind;
  bool writable = false;  // an ordinary array takes the kernel's writes back
  Type type;              // of the value, or of one element
  const void* data = nullptr;
  std::size_t bytes = 0;
};

}  // namespace lull
