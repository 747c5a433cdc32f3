// The arrays that transfers and tiny jobs work on.
#pragma once

#include <cstddef>
#include <cstdint>
#include <lull/shape.hpp>
#include <span>

#include "client/bench/direct/driver.hpp"

namespace lull::bench {

using Word = std::uint32_t;

constexpr std::size_t words_in_mebibytes(std::size_t mebibytes) { return (mebibytes << 20) / sizeof(Word); }

// One work-item for each word.
constexpr direct::Grid grid_over(std::size_t words) { return {std::uint32_t(words / 256), 256}; }

constexpr Shape shape_of(direct::Grid size) { return grid(size.blocks, size.threads); }

constexpr direct::Slice word_slice(direct::Slice whole, std::size_t first, std::size_t count) {
  return {whole.allocation, whole.offset + first * sizeof(Word), count * sizeof(Word)};
}

// No two words are alike, so a piece that lands in the wrong place shows.
constexpr Word pattern(std::size_t index) { return Word(index + 1) * 2654435761U; }

inline void fill_with_pattern(std::span<Word> words) {
  for (std::size_t i = 0; i < words.size(); ++i) words[i] = pattern(i);
}

inline bool holds_pattern(std::span<const Word> words, Word times = 1, Word plus = 0) {
  for (std::size_t i = 0; i < words.size(); ++i)
    if (words[i] != pattern(i) * times + plus) return false;
  return true;
}

}  // namespace lull::bench
