#pragma once

#include "tests/property/script_writer.hpp"

namespace lull::test {

// The last array is ordinary memory, the one before it a host array, and the others are anything of lull's.
inline constexpr std::size_t vector_array = array_count - 1;
inline constexpr std::size_t pinned_array = array_count - 2;

// OpenCL points a kernel straight at a slice that starts at a multiple of this, and copies other slices.
inline constexpr Word aligned_words = 128;

// The random parts from which scripts are made.
class Choices {
 public:
  explicit Choices(std::uint32_t seed) : dice(seed), writer(dice) {}

  std::size_t any_queue() { return dice.below(queue_count); }
  std::size_t any_array() { return dice.below(vector_array); }
  std::size_t array_other_than(std::size_t array);
  Storage any_storage() { return dice.one_in(4) ? Storage::host_array : Storage::buffer; }
  Operation any_quick_operation();

  Slice slice_of(std::size_t array, Word most = UINT32_MAX);
  // Of exactly this size, which the array must have.
  Slice place_in(std::size_t array, Word count);
  Shape shape_for(Operation operation, Word count);

  NewArray new_array(std::size_t array);
  NewQueue new_queue(std::size_t queue);
  // A job that writes `to` or the start of it, and reads `input` if it reads anything else.
  Launch launch(Operation operation, std::size_t queue, Slice to, std::size_t input);

  Dice dice;
  ScriptWriter writer;
};

}  // namespace lull::test
