#pragma once

#include "daemon/worker/resources.hpp"

namespace lull::daemon {

// The streams of one queue. Independent jobs may go to the side streams; everything else, and every mark,
// goes to the main one.
class Fan {
 public:
  static constexpr std::uint32_t most_sides = 16;

  explicit Fan(QueueResources& resources) : main_(*resources.stream), sides_(resources.side_streams) {}

  Stream& main() { return main_; }
  // The main stream, made to wait for all that is on the sides.
  Stream& joined();
  // The same, for a command that later ones on the sides have to wait for.
  Stream& barrier();
  // Lets later jobs on the sides pass what the main stream gets from now on.
  void place_gate();
  // The next of `width` side streams.
  Stream& side(std::uint32_t width);

  // All has finished, so the sides have nothing to wait for.
  void note_idle();

 private:
  Stream& main_;
  std::vector<std::unique_ptr<Stream>>& sides_;
  std::shared_ptr<Fence> gate_;  // at or after the last barrier, unless `needs_gate_`
  bool needs_gate_ = false;
  // A bit for each side.
  std::uint32_t gated_ = 0;
  std::uint32_t unjoined_ = 0;
  std::uint32_t next_ = 0;
};

}  // namespace lull::daemon
