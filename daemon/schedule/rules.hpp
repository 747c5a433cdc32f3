// How a client's own options and the rules of `lull set` add up.
#pragma once

#include <lull/terms.hpp>
#include <map>
#include <string>
#include <vector>

namespace lull::daemon {

// By target, such as "group:miners".
using Rules = std::map<std::string, Terms>;

struct RuleChange {
  Terms terms;
  bool resets = false;
  bool saves = false;
};

// A target as the user typed it, in the form that rules have. Throws `invalid_argument`.
std::string checked_target(std::string_view text);
// Whether it means the same after a restart.
bool is_lasting(std::string_view target);

struct Ruling {
  struct Limit {
    std::string holder;  // a target, or empty for the client's own
    double share;
  };

  Terms terms;  // with the lowest limit and temperature
  std::vector<Limit> limits;
  std::string paused_by;
};

// `targets` name the client, the narrowest first, and that one's priority and delay count. All limits and
// temperatures apply. A rule replaces the client's own option, except that a device's only adds to it.
Ruling rule_on(const Rules& rules, const std::vector<std::string>& targets, const Terms& own);

// The gap keeps a card at its limit from starting and stopping with each reading.
constexpr bool is_too_hot(int celsius, int max_temp, bool was_too_hot) {
  constexpr int cooling = 2;
  return was_too_hot ? celsius > max_temp - cooling : celsius >= max_temp;
}

}  // namespace lull::daemon
