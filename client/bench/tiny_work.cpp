#include "client/bench/tiny_work.hpp"

#include <bit>

#include "client/bench/sides.hpp"
#include "proto/fail.hpp"

namespace lull::bench {
namespace {

// What the kernels of a mixed chain do. A plain chain has only the first.
Word linked(std::size_t call, Word before, Word value) {
  if (call == 0) return before * 1664525U + value;
  return call == 1 ? (before ^ value) * 22695477U : std::rotl(before, 7) - value;
}

}  // namespace

std::string TinyWork::name() const {
  if (kind == Kind::mixed_chain) return "3 kernels in turn";
  return fmt::format("{}x{} threads{}", grid.blocks, grid.threads,
                     kind == Kind::ramps ? ", shared memory, struct" : "");
}

std::vector<TinyWork::Call> TinyWork::calls() const {
  if (kind == Kind::sums) return {{"add_value", grid}};
  if (kind == Kind::ramps) return {{"add_ramp", grid}};
  if (kind == Kind::chain) return {{"link_chain", grid}};
  return {{"link_chain", grid},
          {"link_masked", {grid.blocks * 2, grid.threads / 2}},
          {"link_turned", {grid.blocks * 4, grid.threads / 4}}};
}

void TinyWork::check_traces(std::size_t jobs, std::span<const Word> array) const {
  // Every slice holds a ramp, which is flat for the other kinds.
  std::vector<direct::Ramp> expected(slices);
  const std::size_t cycle = calls().size();
  for (std::size_t job = 0; job < jobs; ++job) {
    direct::Ramp& own = expected[job % slices];
    if (is_dependent()) {
      expected[(job + 1) % slices].base = linked(job % cycle, own.base, value_of(job));
    } else {
      const direct::Ramp added = kind == Kind::ramps ? ramp_of(job) : direct::Ramp{value_of(job)};
      own = {own.base + added.base, own.per_thread + added.per_thread, own.per_block + added.per_block};
    }
  }
  for (std::size_t i = 0; i < array.size(); ++i) {
    const direct::Ramp& ramp = expected[i / stride];
    const Word item = i % stride;
    const Word mirrored = grid.threads - 1 - item % grid.threads;
    const Word word = ramp.base + mirrored * ramp.per_thread + item / grid.threads * ramp.per_block;
    if (array[i] != (item < job_words() ? word : 0))
      verify(false, fmt::format("word {} of slice {} after {} jobs", item, i / stride, jobs));
  }
}

}  // namespace lull::bench
