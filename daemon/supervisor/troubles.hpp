#pragma once

#include <vector>

#include "daemon/schedule/crash_budget.hpp"
#include "daemon/supervisor/berth.hpp"

namespace lull::daemon {

// The berths whose workers have lately died through no client's fault.
class Troubles {
 public:
  enum class Match : std::uint8_t { berth, card };

  void note_crash(const Berth& berth, TimePoint started, const std::string& cause, bool has_hung);
  void note_start(const Berth& berth);

  // When a worker may be started there. Throws `no_device` if its client should not wait for that.
  TimePoint next_start(const Berth& berth) const;

  // Why its workers fail, once they have used up their budget and until one starts; otherwise null.
  const std::string* failure_of(const Berth& berth, Match match) const;

 private:
  struct Trouble {
    Berth berth;
    CrashBudget budget;
    std::string cause;
    bool has_started_since = false;
  };

  std::vector<Trouble> troubles_;
};

}  // namespace lull::daemon
