#include "tests/property/model.hpp"

#include <algorithm>

#include "tests/property/kernels.hpp"

namespace lull::test {

Words words_for(const Write& write) {
  Words words(write.to.count);
  for (Word i = 0; i < words.size(); ++i) words[i] = write.salt + i * 2654435761U;
  return words;
}

std::map<std::size_t, Words> predict(const Script& script) {
  std::map<std::size_t, Words> seen;
  std::array<Words, array_count> arrays;
  Word factor = first_factor;
  const auto start_of = [&](const Slice& slice) { return arrays[slice.array].data() + slice.first; };
  for (std::size_t index = 0; index < script.size(); ++index) {
    const Step* step = &script[index];
    if (const auto* made = std::get_if<NewArray>(step)) arrays[made->array].assign(made->count, 0);
    if (const auto* program = std::get_if<NewProgram>(step)) factor = program->factor;
    if (const auto* launch = std::get_if<Launch>(step))
      imitate(*launch, factor, start_of(launch->from), start_of(launch->to));
    if (const auto* copy = std::get_if<Copy>(step))
      std::copy_n(start_of(copy->from), copy->from.count, start_of(copy->to));
    if (const auto* write = std::get_if<Write>(step))
      std::ranges::copy(words_for(*write), start_of(write->to));
    if (const auto* read = std::get_if<Read>(step))
      seen[index].assign(start_of(read->from), start_of(read->from) + read->from.count);
  }
  return seen;
}

}  // namespace lull::test
