#include "tests/property/choices.hpp"

#include <algorithm>

#include "tests/property/kernels.hpp"

namespace lull::test {

std::size_t Choices::array_other_than(std::size_t array) {
  return (array + 1 + dice.below(vector_array - 1)) % vector_array;
}

Operation Choices::any_quick_operation() {
  using enum Operation;
  return dice.among({advance, advance, fill, combine, combine, combine, stamp, rotate, tally});
}

Slice Choices::slice_of(std::size_t array, Word most) {
  const Word size = std::min(writer.whole(array).count, most);
  const Word some = dice.between(1, size);
  return place_in(array,
                  dice.among({size, size, size - size / 8, some, some, std::min(size, 1 + some % 40)}));
}

Slice Choices::place_in(std::size_t array, Word count) {
  const Word last = writer.whole(array).count - count;
  const Word first = dice.between(0, last);
  return {array, dice.among({0U, last, first, first / aligned_words * aligned_words}), count};
}

// Block sizes are few, because PoCL compiles a kernel once more for each.
Shape Choices::shape_for(Operation operation, Word count) {
  if (operation == Operation::dawdle) return grid(1, 1);
  const Word blocks = std::min((count + block_threads - 1) / block_threads, 64U);
  const Word kind = dice.below(6);
  if (operation == Operation::advance && kind == 0) return over(96);
  if (!needs_full_blocks(operation) && count < 2000 && kind == 1) return grid(1, 1);
  if (needs_full_blocks(operation) && kind < 3)
    return grid({dice.between(1, 3), dice.between(1, 3), dice.between(1, 2)}, {8, block_threads / 8});
  return grid(kind == 5 ? dice.between(1, blocks + 2) : blocks, block_threads);
}

NewArray Choices::new_array(std::size_t array) {
  // From 65,536 words on, transfers take lanes of their own. From 262,144 on, ordinary memory moves in
  // pieces.
  const Word count = dice.among({1U, dice.between(2, 40), dice.between(41, 700), dice.between(41, 700),
                                 dice.between(700, 9000), 1024U, dice.between(65'000, 90'000),
                                 dice.one_in(4) ? dice.between(262'000, 300'000) : 65'536});
  if (array == vector_array) return {array, Storage::vector, count};
  return {array, array == pinned_array ? Storage::host_array : any_storage(), count};
}

NewQueue Choices::new_queue(std::size_t queue) {
  // Rarely, since a busy wait is slow on a crowded machine.
  const Wait wait =
      dice.one_in(6) ? dice.among({Wait::yield, Wait::spin}) : dice.among({Wait::automatic, Wait::block});
  return {queue, {.unordered = dice.one_in(3), .timed = dice.one_in(8), .wait = wait}};
}

Launch Choices::launch(Operation operation, std::size_t queue, Slice to, std::size_t input) {
  Slice from;
  if (operation == Operation::dawdle || operation == Operation::tally) to.count = 1;
  if (operation == Operation::tally) from = slice_of(input, 3000);
  if (operation == Operation::combine) {
    to.count = std::min(to.count, writer.whole(input).count);
    from = place_in(input, to.count);
  }
  Shape shape = shape_for(operation, std::max(to.count, from.count));

  if (from.overlaps(to) && operation == Operation::tally) return launch(Operation::advance, queue, to, input);
  if (from.overlaps(to) && to.count < 2000) {
    // Only a lone thread gives such a job one result.
    for (Slice* slice : {&from, &to}) slice->first -= slice->first % aligned_words;
    shape = grid(1, 1);
  } else if (from.overlaps(to)) {
    from = to;
  }
  return {.operation = operation,
          .way = dice.one_in(10) ? Launch::Way::try_submit : Launch::Way::submit,
          .queue = queue,
          .shape = shape,
          .to = to,
          .from = from,
          .salt = dice.word()};
}

}  // namespace lull::test
