// Integer kernels whose order shows in the result, and the same in plain C++.
#pragma once

#include <string>

#include "tests/property/script.hpp"

namespace lull::test {

// The size of every block that a script chooses, except that of a lone thread.
inline constexpr Word block_threads = 32;

// How long `dawdle` takes: some milliseconds, in which thousands of jobs can pile up.
inline constexpr Word dawdle_turns = 3'000'000;

// Passed by value, and with padding.
struct Seal {
  std::uint8_t low;
  std::uint64_t wide;
  Word count;
};

const char* name_of(Operation operation);
bool has_input(Operation operation);
// Whether it works only in blocks of `block_threads`.
bool needs_full_blocks(Operation operation);

Seal seal_of(const Launch& launch);

// For kernels/portable.h.
std::string kernel_source(Word factor);

// What the kernel does. `to` and `from` point at the first words of their slices.
void imitate(const Launch& launch, Word factor, const Word* from, Word* to);

}  // namespace lull::test
