#pragma once

#include <list>

#include "daemon/schedule/commons.hpp"
#include "daemon/supervisor/member.hpp"
#include "daemon/supervisor/places.hpp"
#include "daemon/supervisor/rulebook.hpp"
#include "daemon/supervisor/sensors.hpp"

namespace lull::daemon {

// Works out each client's regime from its options, the rules and its card's heat. Workers enforce them.
class Governor {
 public:
  Governor(EventLoop& loop, Children& children, Commons& commons);

  // Until the result is dropped.
  [[nodiscard]] Subscription enroll(Member& member);
  // Call it after any change to a member.
  void review(const Member& changed);

  // Returns how many clients the target has.
  std::uint32_t steer(const wire::Steer& request, const wire::Devices& devices);
  void describe(wire::Status& status) const;
  bool has_unsaved_rules() const { return book_.has_unsaved_rules(); }

  Sensors& sensors() { return sensors_; }
  // Throws unless one of the devices that `wanted` names has a sensor.
  void require_sensor(const wire::Devices& devices, std::string_view wanted) const;

 private:
  void review_all();
  wire::Regime regime_for(Member& member, bool is_contested);
  std::uint32_t budget_for(const Member& member, const Ruling::Limit& limit);
  std::uint32_t contender_for(const Member& member);
  // As the user would type it; empty for a client that is not connected.
  std::string label_of(const std::string& target) const;

  Commons& commons_;
  Rulebook book_;
  Sensors sensors_;
  std::list<Member*> members_;
  bool has_any_terms_ = false;
  Places<std::tuple<std::string, std::string, double>> budgets_;  // by holder, card and limit
  Places<std::pair<std::uint64_t, std::string>> contenders_;      // by member and card
  Places<std::string> cards_;
};

}  // namespace lull::daemon
