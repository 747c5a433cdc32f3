#pragma once

#include "daemon/schedule/pacer.hpp"

namespace lull::daemon {

// Where the kernels of a client under a regime wait for their stint. Other clients have none. It belongs to
// the engine's thread.
class Gate {
 public:
  // What it keeps for each of the client's queues.
  struct Pass {
    std::uint64_t last_kernel = 0;   // 0 once that has retired
    TimePoint stint;                 // when it began
    Duration launched{};             // in that stint
    TimePoint next_in_line = never;  // since when, for the delay
  };

  explicit Gate(Commons& commons) : commons_(commons), pacer_(commons) {}

  void follow(Regime regime) { wake_others_if(pacer_.follow(std::move(regime))); }
  bool delays() const { return pacer_.regime().delay > 0s; }

  // In each turn of the engine, in this order.
  void begin_turn(bool has_running_kernels, TimePoint now);
  bool admits(Pass& pass, TimePoint now);
  void note_launch(Pass& pass, std::uint64_t sequence, Duration expected);
  // Returns when it needs another.
  TimePoint end_turn();

  void leave(TimePoint now);

 private:
  bool has_waited_out_delay(Pass& pass, TimePoint now);
  void wake_others_if(bool should);

  Commons& commons_;
  Pacer pacer_;
  TimePoint stint_began_ = never;
  bool has_launched_ = false;  // in this stint
  bool has_asked_ = false;     // in this turn
  TimePoint deadline_ = never;
};

}  // namespace lull::daemon
