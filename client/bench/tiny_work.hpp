// Jobs that do next to nothing, each with new values and new slices of one large array.
#pragma once

#include <string>
#include <vector>

#include "client/bench/words.hpp"

namespace lull::bench {

struct TinyWork {
  enum class Kind {
    sums,         // independent
    ramps,        // independent, with shared memory and a struct by value
    chain,        // each job reads what the one before it wrote
    mixed_chain,  // the same, with three kernels of different shapes that take turns
  };
  struct Call {
    const char* kernel;
    direct::Grid grid;
  };

  static constexpr std::size_t slices = 1 << 17;
  static constexpr std::size_t stride = 128;  // as far apart as OpenCL's sub-buffers must be
  static constexpr std::size_t array_words = slices * stride;

  std::string name() const;
  bool is_dependent() const { return kind == Kind::chain || kind == Kind::mixed_chain; }
  // Jobs go through these in turn.
  std::vector<Call> calls() const;

  // Calls `use` with the arguments of a job. `slice` takes the first word and the count.
  template <class Slice, class Use>
  void with_arguments(std::size_t job, const Slice& slice, const Use& use) const {
    const auto slice_of = [&](std::size_t index) { return slice(index % slices * stride, job_words()); };
    if (is_dependent()) return use(slice_of(job), slice_of(job + 1), value_of(job));
    if (kind == Kind::ramps) return use(slice_of(job), ramp_of(job));
    use(slice_of(job), value_of(job));
  }

  // Throws unless the array shows that each of these jobs ran once, and in order if that matters.
  void check_traces(std::size_t jobs, std::span<const Word> array) const;

  Kind kind;
  direct::Grid grid;

 private:
  std::size_t job_words() const { return grid.blocks * grid.threads; }
  static Word value_of(std::size_t job) { return Word(job + 1); }
  static direct::Ramp ramp_of(std::size_t job) { return {value_of(job), pattern(job), ~value_of(job)}; }
};

}  // namespace lull::bench
