#pragma once

#include <optional>
#include <vector>

#include "daemon/schedule/fair_share.hpp"

namespace lull::daemon {

// A queue adds kernels to a stint until they come to this much. Handing over costs some tens of microseconds.
inline constexpr Duration stint_length = 4ms;

// What the rules come to for one client.
struct Regime {
  struct Allowance {
    Budget* budget;
    double limit;
    bool operator==(const Allowance&) const = default;
  };

  bool restrains() const { return !allowances.empty() || contender || delay > 0s || is_held; }

  std::vector<Allowance> allowances;
  Contender* contender = nullptr;
  Duration delay{};
  bool is_held = false;  // paused, or its card is too hot
};

// Decides when a client may have the device for a stint: a few kernels, charged from the first one's launch
// to the last one's end. The calls that return a bool tell whether others should be woken.
class Pacer {
 public:
  explicit Pacer(const Commons& commons) : commons_(commons) {}

  const Regime& regime() const { return regime_; }
  bool follow(Regime regime);

  // Returns `now` if a stint has begun, and otherwise when to ask again.
  TimePoint ask(TimePoint now);
  bool finish(Duration used, TimePoint now);
  // It has asked in vain, and has nothing to launch any more.
  bool withdraw();

 private:
  void correct_budgets(Duration used);

  const Commons& commons_;
  Regime regime_;
  std::optional<FairShare> share_;
  std::optional<TimePoint> booked_start_;
  Duration booked_{};
  Duration last_stint_ = stint_length;
};

}  // namespace lull::daemon
