#pragma once

#include <array>
#include <optional>
#include <unordered_map>

#include "proto/clock.hpp"
#include "proto/job_key.hpp"

namespace lull {

// How long recent jobs of one kind took.
struct Forecast {
  Duration shortest;
  Duration low;  // the quartiles
  Duration median;
  Duration high;

  Duration spread() const { return high - low; }
};

// Learns durations by key. It has no clock: what it says follows from what it was told.
//
// Work that it has not met is judged by how earlier newcomers fared: first those of the same kernel and
// shape, then those of the same kernel. So a scalar that changes with each job hides nothing, and one that
// decides the duration is noticed.
class Predictor {
 public:
  std::optional<Forecast> forecast(JobKey key) const;

  void learn(JobKey key, Duration took);

  // The job was over at the first look, so it took somewhat less. Repeats make the guess fall ever faster.
  void learn_at_most(JobKey key, Duration bound);

  // The job was over well before its forecast. There is none for the next few, so that their ends are
  // really seen; for longer, if it happens again.
  void distrust(JobKey key);

 private:
  struct History {
    void add(Duration took);
    void scale(double factor);
    void summarize();

    std::array<Duration, 16> samples{};
    std::uint32_t count = 0;
    Forecast forecast{};
    std::uint8_t early_streak = 0;
    std::uint16_t doubts = 0;  // samples still wanted before the next forecast
    std::uint16_t penalty = 0;
  };

  // The most specific history that has enough samples.
  const History* guide(JobKey key) const;

  // For arguments, shapes and kernels.
  std::array<std::unordered_map<std::uint32_t, History>, 3> levels_;
};

}  // namespace lull
