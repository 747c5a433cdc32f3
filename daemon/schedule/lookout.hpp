#pragma once

#include <utility>

#include "proto/vigil.hpp"

namespace lull::daemon {

// For a queue on a device with no interrupt. It follows bursts, the work between two idle moments, and
// expects each to be like the last. It never reads a clock.
class Lookout {
 public:
  void begin(TimePoint now) {
    is_brisk_ = was_brief_ && now - end_ < 2 * lingering;
    was_plain_ = burst_.is_plain;
    burst_ = {};
  }

  // A command went to the device. `has_output` says that it prints, or writes to the host.
  void add(JobKey key, bool has_output) {
    burst_.key = burst_.key.then(key);
    burst_.is_plain &= !has_output && !burst_.start;
    ++burst_.steps;
    burst_.vigil.reset();
  }

  // Whether the device should write the end of the first batch, which spares the worker a wake-up. Output is
  // certain only after a real wait, and several such writes in flight make NVIDIA's driver spin.
  bool leaves_end_to_device() const { return was_plain_ && burst_.is_plain; }

  void end_batch(TimePoint now) { burst_.start = burst_.start.value_or(now); }

  // Whether the last burst had to be polled, for which its duration must be known.
  bool had_to_look() const { return burst_.has_looked; }

  // When to look again whether all has ended, if that can be told.
  std::optional<TimePoint> next_look(TimePoint now) {
    constexpr std::uint64_t few = 16;
    burst_.has_looked = true;
    if (!burst_.start || burst_.steps > few) return std::nullopt;
    if (!burst_.vigil) burst_.vigil.emplace(durations_, burst_.key, *burst_.start);
    return burst_.vigil->next_look(now);
  }

  void end(TimePoint now) {
    if (burst_.vigil) burst_.vigil->ended(durations_, now, false);
    was_brief_ = burst_.start && now - *burst_.start < lingering;
    end_ = now;
  }

  // Until when to watch and not sleep, after a launch or an end. While work and pauses are both briefer than
  // a sleep, that costs no more CPU.
  TimePoint lingers_until(TimePoint last_activity) const {
    return is_brisk_ && was_brief_ ? last_activity + lingering : TimePoint();
  }

 private:
  static constexpr Duration lingering = 40us;

  struct Burst {
    JobKey key;
    std::uint64_t steps = 0;
    bool is_plain = true;  // one batch, with no output
    bool has_looked = false;
    std::optional<TimePoint> start;
    std::optional<Vigil> vigil;
  };

  Predictor durations_;
  Burst burst_;
  TimePoint end_;
  bool was_plain_ = false;
  bool was_brief_ = false;
  bool is_brisk_ = false;
};

}  // namespace lull::daemon
