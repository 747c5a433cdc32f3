// Kernels that were not written to be fused, each with a launch shape and a way to make arguments.
#pragma once

#include <cstring>
#include <functional>
#include <lull/options.hpp>
#include <lull/shape.hpp>
#include <ostream>
#include <random>
#include <span>
#include <string>
#include <vector>

namespace lull::test::corpus {

using Fill = std::function<void(std::span<std::byte>, std::mt19937&)>;

// Fills bytes with random numbers of this type, the bounds included.
template <class T>
Fill between(T low, T high) {
  return [=](std::span<std::byte> bytes, std::mt19937& random) {
    for (std::size_t at = 0; at + sizeof(T) <= bytes.size(); at += sizeof(T)) {
      const T number = T(low + (double(high) - low + std::is_integral_v<T>)*(random() / 0x1p32));
      std::memcpy(&bytes[at], &number, sizeof number);
    }
  };
}

// Each job gets a value or an array of its own.
struct Input {
  Fill fill;
  std::size_t array_bytes = 0;  // 0 for a value, which is as large as its parameter
  bool is_sometimes_null = false;
};

template <class T>
Input value(T low, T high) {
  return {between(low, high)};
}
template <class T>
Input array(std::size_t count, T low, T high) {
  return {between(low, high), count * sizeof(T)};
}

inline Input any_bits() { return value(0U, ~0U); }
inline Input real() { return value(-2.0F, 2.0F); }
inline Input words(std::size_t count) { return array(count, 0U, ~0U); }
inline Input zeros(std::size_t count) { return array(count, 0U, 0U); }
inline Input floats(std::size_t count) { return array(count, -2.0F, 2.0F); }

struct Case {
  std::string name;
  std::string source;  // its kernel is `k`, unless it has only one
  Shape shape;
  std::vector<Input> inputs;
  std::vector<std::string> options;
  std::string refusal;  // part of the reason; empty if it fuses

  Language language() const { return source.starts_with(".version") ? Language::ptx : Language::cuda; }
  // CUDA sources get `KERNEL`, `uint`, the sample kernels' folder and `self()`, a thread's rank in the grid.
  std::string whole_source() const;
  std::vector<std::string> all_options() const;
};

void PrintTo(const Case& each, std::ostream* stream);

std::vector<Case> all_cases();

std::vector<Case> argument_cases();
std::vector<Case> arithmetic_cases();
std::vector<Case> hand_written_cases();
std::vector<Case> refused_cases();
std::vector<Case> structure_cases();

}  // namespace lull::test::corpus
