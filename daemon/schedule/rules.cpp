#include "daemon/schedule/rules.hpp"

#include <algorithm>
#include <array>

#include "proto/fail.hpp"
#include "proto/text.hpp"

namespace lull::daemon {
namespace {

bool is_number(std::string_view text) {
  constexpr std::size_t most_digits = 9;
  return !text.empty() && text.size() <= most_digits && text[0] != '0' &&
         text.find_first_not_of("0123456789") == text.npos;
}

void add(Ruling& ruling, const std::string& holder, const Terms& terms) {
  Terms& all = ruling.terms;
  if (!all.priority) all.priority = terms.priority;
  if (!all.delay) all.delay = terms.delay;
  if (terms.limit) all.limit = std::min(all.limit.value_or(1), *terms.limit);
  if (terms.limit.value_or(1) < 1) ruling.limits.push_back({holder, *terms.limit});
  if (terms.max_temp &&
      (!all.max_temp || *all.max_temp == 0 || (*terms.max_temp && terms.max_temp < all.max_temp)))
    all.max_temp = terms.max_temp;
  if (terms.is_paused == true) {
    all.is_paused = true;
    ruling.paused_by = holder;
  }
}

}  // namespace

std::string checked_target(std::string_view text) {
  constexpr std::size_t longest = 300;
  const std::string_view name = text.substr(text.find(':') + 1);
  const bool is_sound = is_lasting(text) ? !name.empty() && text.size() <= longest
                                         : is_number(text.starts_with("pid:") ? name : text);
  if (!is_sound)
    fail(ErrorCode::invalid_argument,
         "'{}' is not a target; use a client's id from `lull status`, pid:NUMBER, unit:NAME, group:NAME or "
         "device:ID",
         printable(text.substr(0, longest)));
  const bool lacks_type = text.starts_with("unit:") &&
                          std::ranges::none_of(std::array{".service", ".scope", ".slice"},
                                               [&](const char* type) { return text.ends_with(type); });
  return std::string(text) + (lacks_type ? ".service" : "");
}

bool is_lasting(std::string_view target) {
  return target.starts_with("unit:") || target.starts_with("group:") || target.starts_with("device:");
}

Ruling rule_on(const Rules& rules, const std::vector<std::string>& targets, const Terms& own) {
  Ruling ruling;
  const auto add_rules = [&](bool for_devices) {
    for (const std::string& target : targets)
      if (const auto rule = rules.find(target);
          rule != rules.end() && target.starts_with("device:") == for_devices)
        add(ruling, target, rule->second);
  };
  add_rules(false);
  Terms unreplaced = own;
  if (ruling.terms.limit) unreplaced.limit.reset();
  if (ruling.terms.max_temp) unreplaced.max_temp.reset();
  add(ruling, "", unreplaced);
  add_rules(true);
  return ruling;
}

}  // namespace lull::daemon
