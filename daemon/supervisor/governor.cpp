#include "daemon/supervisor/governor.hpp"

#include <algorithm>

#include "daemon/schedule/device_choice.hpp"
#include "proto/fail.hpp"
#include "proto/terms.hpp"
#include "proto/text.hpp"

namespace lull::daemon {
namespace {

Priority priority_of(const Member& member) { return member.ruling.terms.priority.value_or(Priority::normal); }

void check_device(const wire::Devices& devices, const std::string& name) {
  if (name != "gpu" && name != "cpu" && std::ranges::count(devices.found(), name, &wire::Device::id) == 0)
    fail(ErrorCode::invalid_argument, "there is no device '{}'; use gpu, cpu or an id from `lull devices`",
         printable(name));
}

}  // namespace

Governor::Governor(EventLoop& loop, Children& children, Commons& commons)
    : commons_(commons),
      book_(loop, [this] { review_all(); }),
      sensors_(loop, children, [this] { review_all(); }) {}

Subscription Governor::enroll(Member& member) {
  return {&member, [this, place = members_.insert(members_.end(), &member)](const Member* leaving) {
            members_.erase(place);
            review(*leaving);
          }};
}

void Governor::review(const Member& changed) {
  if (has_any_terms_ || changed.own != Terms() || !book_.rules().empty()) review_all();
}

void Governor::review_all() {
  has_any_terms_ = false;
  bool needs_sensors = false;
  std::map<std::string, std::set<Priority>> priorities;
  for (Member* member : members_) {
    member->ruling = rule_on(
        book_.rules(), book_.rules().empty() ? std::vector<std::string>() : member->targets(), member->own);
    has_any_terms_ |= member->ruling.terms != Terms();
    needs_sensors |= member->ruling.terms.max_temp > 0;
    if (!member->has_units) priorities[member->card()].insert(priority_of(*member));
  }
  sensors_.keep_reading(needs_sensors);

  for (Member* member : members_) {
    const std::string card = member->card();
    wire::Regime regime = card.empty() ? wire::Regime() : regime_for(*member, priorities[card].size() > 1);
    if (regime.SerializeAsString() == member->regime.SerializeAsString()) continue;
    member->regime = std::move(regime);
    member->on_new_regime();
  }
  budgets_.sweep();
  cards_.sweep();
  for (const std::uint32_t number : contenders_.sweep())
    commons_.contenders[number % Commons::places].card = 0;
}

// Empty for a client whom nothing concerns.
wire::Regime Governor::regime_for(Member& member, bool is_contested) {
  const Terms& terms = member.ruling.terms;
  const bool minds_heat = terms.max_temp > 0;
  const std::optional<int> celsius = sensors_.celsius(member.device.uuid());
  member.is_too_hot = minds_heat && celsius && is_too_hot(*celsius, *terms.max_temp, member.is_too_hot);

  wire::Regime regime;
  regime.set_is_held(terms.is_paused == true || member.is_too_hot || (minds_heat && !sensors_.is_known()));
  regime.set_delay_ns(terms.delay.value_or(0s).count());
  regime.set_is_urgent(terms.priority == Priority::high);
  for (const Ruling::Limit& limit : member.ruling.limits) {
    wire::Regime::Budget& budget = *regime.add_budgets();
    budget.set_number(budget_for(member, limit));
    budget.set_limit(limit.share);
  }
  if (is_contested && !member.has_units) regime.set_contender(contender_for(member));
  return regime;
}

// A new limit gets a new budget, so that it takes effect at once.
std::uint32_t Governor::budget_for(const Member& member, const Ruling::Limit& limit) {
  const std::string holder = limit.holder.empty() ? std::to_string(member.pid) : limit.holder;
  const auto [number, is_new] = budgets_.of({holder, member.card(), limit.share});
  if (is_new) commons_.budgets[number % Commons::places].forgive();
  return number % Commons::places;
}

std::uint32_t Governor::contender_for(const Member& member) {
  const auto [number, is_new] = contenders_.of({member.id, member.card()});
  Contender& contender = commons_.contenders[number % Commons::places];
  if (is_new) {
    contender.is_waiting = false;
    contender.claims_until = TimePoint();
    contender.last_start_tag = Duration();
  }
  contender.priority = priority_of(member);
  contender.card = 1 + cards_.of(member.card()).number;
  commons_.contender_count = std::max(commons_.contender_count.load(), number + 1);
  return number % Commons::places;
}

std::uint32_t Governor::steer(const wire::Steer& request, const wire::Devices& devices) {
  const RuleChange change{from_wire(request.terms()), request.resets(), request.saves()};
  std::string target = checked_target(request.target());
  const std::string name = target.substr(target.find(':') + 1);
  const bool is_device = target.starts_with("device:");
  pid_t process = target.starts_with("pid:") ? std::stoi(name) : 0;
  if (is_device && !change.resets) check_device(devices, name);
  if (name == target) {
    const auto named = std::ranges::find(members_, std::stoull(name), &Member::id);
    if (named == members_.end())
      fail(ErrorCode::invalid_argument, "there is no client {}; see `lull status`", name);
    target = (*named)->own_target();
    process = (*named)->pid;
  }

  std::vector<Member*> concerned;
  for (Member* member : members_)
    if (std::ranges::count(member->targets(), target)) concerned.push_back(member);
  if (change.terms.max_temp > 0) {
    require_sensor(devices, is_device ? name : "");
    for (const Member* member : concerned)
      if (!member->card().empty()) sensors_.require(member->device.uuid(), member->device.id());
  }
  book_.change(target, change, process);
  review_all();

  for (const Member* member : concerned) {
    if (request.cancels()) member->cancel_jobs();
    if (change.terms.is_paused == false && !member->ruling.paused_by.empty())
      fail(ErrorCode::invalid_argument, "client {} stays paused until `lull resume {}`", member->id,
           printable(label_of(member->ruling.paused_by)));
  }
  return concerned.size();
}

void Governor::require_sensor(const wire::Devices& devices, std::string_view wanted) const {
  const bool is_any = wanted.empty() || wanted == "auto";
  for (const wire::Device& device : devices.found())
    if ((is_any || is_wanted(devices, wanted, device)) && sensors_.celsius(device.uuid())) return;
  sensors_.require("", is_any ? "any device" : printable(wanted));
}

std::string Governor::label_of(const std::string& target) const {
  if (!target.starts_with("client:")) return target;
  const auto member = std::ranges::find(members_, target, &Member::own_target);
  return member == members_.end() ? "" : std::to_string((*member)->id);
}

void Governor::describe(wire::Status& status) const {
  if (!book_.problem().empty()) status.mutable_devices()->add_problems(book_.problem());
  for (const auto& [target, terms] : book_.rules()) {
    const std::string label = label_of(target);
    if (label.empty()) continue;
    wire::Rule& rule = *status.add_rules();
    rule.set_target(label);
    *rule.mutable_terms() = to_wire(terms);
    rule.set_is_saved(book_.is_saved(target));
  }
}

}  // namespace lull::daemon
