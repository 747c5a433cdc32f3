#pragma once

#include <vector>

#include "proto/clock.hpp"

namespace lull::daemon {

// Finds the quickest of a few block sizes from jobs that run anyway. Each in turn challenges the best so far,
// job about, so that a drift in the jobs or in the machine hits both alike. Size 0 is the first choice.
class BlockSearch {
 public:
  struct Turn {
    std::size_t size;
    bool is_trial;  // time the job, and `learn` from it
  };

  // Each challenge waits until jobs have run for `patience` more, so that what a new size costs is small
  // beside the work.
  BlockSearch(std::size_t sizes, Duration patience) : sizes_(sizes), patience_(patience) {}

  // For a job that is expected to take this long.
  Turn next(Duration expected);
  void learn(std::size_t size, Duration took);

  std::size_t best() const { return best_; }
  bool is_settled() const { return challenger_ >= sizes_; }

 private:
  bool is_hopeless() const;
  void end_challenge();

  const std::size_t sizes_;
  const Duration patience_;
  std::size_t best_ = 0;
  std::size_t challenger_ = 1;
  Duration worked_{};
  std::size_t trials_ = 0;
  std::vector<Duration> of_best_;
  std::vector<Duration> of_challenger_;
};

}  // namespace lull::daemon
