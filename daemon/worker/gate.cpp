#include "daemon/worker/gate.hpp"

#include <utility>

#include "proto/sleep.hpp"

namespace lull::daemon {

void Gate::begin_turn(bool has_running_kernels, TimePoint now) {
  deadline_ = never;
  has_asked_ = false;
  if (stint_began_ == never || has_running_kernels) return;
  const TimePoint began = std::exchange(stint_began_, never);
  wake_others_if(pacer_.finish(std::exchange(has_launched_, false) ? now - began : 0s, now));
}

bool Gate::admits(Pass& pass, TimePoint now) {
  if (pacer_.regime().is_held || (delays() && !has_waited_out_delay(pass, now))) return false;
  if (stint_began_ == never) {
    has_asked_ = true;
    if (const TimePoint start = pacer_.ask(now); start > now) {
      deadline_ = std::min(deadline_, start);
      return false;
    }
    stint_began_ = now;
  }
  if (std::exchange(pass.stint, stint_began_) != stint_began_) pass.launched = {};
  // A mere delay is no reason for one queue to wait for another's long kernel.
  const bool is_charged = pacer_.regime().contender || !pacer_.regime().allowances.empty();
  return !is_charged || (pass.launched < stint_length && now < stint_began_ + stint_length);
}

bool Gate::has_waited_out_delay(Pass& pass, TimePoint now) {
  if (pass.last_kernel) return false;
  pass.next_in_line = std::min(pass.next_in_line, now);
  const TimePoint due = pass.next_in_line + pacer_.regime().delay;
  if (due > now) deadline_ = std::min(deadline_, due);
  return due <= now;
}

void Gate::note_launch(Pass& pass, std::uint64_t sequence, Duration expected) {
  pass.last_kernel = sequence;
  pass.launched += expected;
  pass.next_in_line = never;
  has_launched_ = true;
}

TimePoint Gate::end_turn() {
  if (!has_asked_ && stint_began_ == never) wake_others_if(pacer_.withdraw());
  return deadline_;
}

void Gate::leave(TimePoint now) {
  begin_turn(false, now);
  end_turn();
}

void Gate::wake_others_if(bool should) {
  if (should) futex_bump(commons_.turns);
}

}  // namespace lull::daemon
