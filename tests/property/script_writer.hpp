#pragma once

#include <random>

#include "tests/property/script.hpp"

namespace lull::test {

// The standard distributions differ between libraries, and a seed has to mean one script everywhere.
class Dice {
 public:
  explicit Dice(std::uint32_t seed) : engine_(seed) {}

  Word word() { return engine_(); }
  Word below(std::size_t end) { return word() % end; }
  Word between(Word least, Word most) { return least + below(most - least + 1); }
  bool one_in(Word times) { return below(times) == 0; }
  template <class T>
  T among(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

 private:
  std::mt19937 engine_;
};

// Collects steps, and keeps the promise of an unordered queue: before a job that depends on one of the
// queue's unfinished jobs, it puts an `after` or a wait.
class ScriptWriter {
 public:
  explicit ScriptWriter(Dice& dice) : dice_(dice) { is_unordered_[given_unordered_queue] = true; }

  // Returns the step's number.
  std::size_t add(const Step& step);

  Storage storage_of(std::size_t array) const { return arrays_[array].storage; }
  Slice whole(std::size_t array) const { return {array, 0, arrays_[array].count}; }
  bool is_unordered(std::size_t queue) const { return is_unordered_[queue]; }
  const std::vector<std::size_t>& jobs() const { return jobs_; }

  Script finish() && { return std::move(script_); }

 private:
  struct Use {
    std::size_t job;
    Slice slice;
  };
  struct Uses {
    std::vector<Use> all;
    Word end = 0;  // spares a search for each job of a burst

    void add(const Use& use);
  };
  struct Unfinished {
    std::array<Uses, array_count> reads;
    std::array<Uses, array_count> writes;

    void forget(std::size_t job);
  };

  void note_job(std::size_t queue, const Slice& from, const Slice& to);
  void separate(std::size_t queue, const Slice& from, const Slice& to);

  Dice& dice_;
  Script script_;
  std::vector<std::size_t> jobs_;
  std::array<NewArray, array_count> arrays_{};
  std::array<bool, queue_count> is_unordered_{};
  std::array<Unfinished, queue_count> unfinished_;
};

}  // namespace lull::test
