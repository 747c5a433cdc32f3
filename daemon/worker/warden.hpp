#pragma once

#include "daemon/worker/lane.hpp"

namespace lull::daemon {

// Ends jobs that are overdue: past their timeout, cancelled, or left behind by a client. Only the end of the
// worker stops a kernel, so first no new job starts, and the others get time to finish. It belongs to
// the engine's thread.
class Warden {
 public:
  // Call it whenever a lane may have got a reason to be watched.
  void consider(std::span<Lane* const> lanes);
  bool is_needed() const { return is_needed_; }

  // Call it after the lanes have retired what they can. Throws when the worker is to be killed.
  void review(std::span<Lane* const> lanes, TimePoint now);
  // When to call that again, if nothing else happens.
  TimePoint deadline() const { return deadline_; }

  bool lets_launch() const { return kill_at_ == never; }

 private:
  struct Overdue {
    Lane* lane;
    std::uint64_t cancelled;  // the record, if that is the reason
  };

  bool is_overdue(const Overdue& suspect, TimePoint now);
  bool are_the_others_done(std::span<Lane* const> lanes) const;
  [[noreturn]] void condemn() const;

  bool is_needed_ = false;
  std::vector<Overdue> overdue_;
  TimePoint deadline_ = never;
  TimePoint kill_at_ = never;
};

}  // namespace lull::daemon
