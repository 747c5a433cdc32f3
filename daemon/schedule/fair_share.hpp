#pragma once

#include "daemon/schedule/commons.hpp"

namespace lull::daemon {

// One client's part in start-time fair queueing: whoever has had the least device time for its weight goes
// next. One that uses less than its share is behind all others, and so starts at once, beside them.
class FairShare {
 public:
  FairShare(const Commons& commons, Contender& own) : commons_(commons), own_(own) {}

  // Returns `now` if its turn has begun. Otherwise ask again at that time, or when a claim ends.
  TimePoint ask(TimePoint now);
  // Both return whether others wait, and should be told.
  bool finish(Duration used, TimePoint now);
  bool withdraw();

 private:
  bool is_rival(const Contender& other) const { return &other != &own_ && other.card == own_.card; }
  void join_the_line();
  TimePoint blocked_until(TimePoint now) const;
  bool do_others_wait() const;

  const Commons& commons_;
  Contender& own_;
  Duration tag_{};
  bool is_waiting_ = false;
};

}  // namespace lull::daemon
