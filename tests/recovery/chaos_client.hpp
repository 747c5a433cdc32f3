#pragma once

#include <random>

#include "tests/recovery/chaos_board.hpp"
#include "tests/recovery/survivor.hpp"

namespace lull::test {

// Runs random jobs, and checks each outcome and every word against a model. Throws std::logic_error for
// whatever lull must never do.
class ChaosClient {
 public:
  ChaosClient(Survivor tenant, bool keeps_buffers, ChaosBoard& board, unsigned seed);

  void play_round(ChaosBoard::Mischief mischief);

 private:
  // Element i holds `slope * i + offset`, unless a job that was to write it has failed.
  struct Array {
    Memory memory;
    bool is_valid = false;
    unsigned slope = 0;
    unsigned offset = 0;
  };
  struct Step {
    enum Kind { advance, combine, copy };
    Kind kind;
    Array* from;
    Array* to;
    unsigned salt;
    Job job;
  };

  unsigned below(unsigned end) { return random_() % end; }
  void fill(Array& array);
  void submit_step(std::vector<Step>& steps);
  void follow(Step& step);
  void verify(Array& array);
  void check_ledger(const Buffer<unsigned>& ledger, std::span<Job> jobs);
  void do_mischief(ChaosBoard::Mischief mischief);
  // Waits for it, twice.
  bool has_completed(Job& job);
  // Returns false if it has failed as a loss may make it.
  static bool succeeds(const std::function<void()>& call);

  const Survivor tenant_;
  const bool keeps_buffers_;
  ChaosBoard& board_;
  std::minstd_rand random_;
  std::array<Queue, 2> ordered_;
  Queue unordered_;
  std::array<Array, 4> arrays_;  // the last is a host array
  Array keepsake_;               // written once
  bool has_seen_a_loss_ = false;
};

}  // namespace lull::test
