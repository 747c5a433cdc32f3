#include "daemon/supervisor/rulebook.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "daemon/supervisor/saved_rules.hpp"
#include "proto/fail.hpp"
#include "proto/spawn.hpp"
#include "proto/terms.hpp"

namespace lull::daemon {
namespace {

constexpr std::size_t most_rules = 1024;

Terms without_pause(Terms terms) {
  terms.is_paused.reset();
  return terms;
}

}  // namespace

Rulebook::Rulebook(EventLoop& loop, Task on_lapse) : loop_(loop), on_lapse_(std::move(on_lapse)) {
  try {
    rules_ = saved_ = read_saved_rules();
  } catch (const Error& error) {
    problem_ = fmt::format("the saved rules are not in force: {}", error.what());
    spdlog::error("{}", problem_);
  }
}

bool Rulebook::is_saved(const std::string& target) const {
  return saved_.contains(target) && saved_.at(target) == without_pause(rules_.at(target));
}

bool Rulebook::has_unsaved_rules() const {
  return std::ranges::any_of(rules_, [&](const auto& rule) {
    return is_lasting(rule.first) && (rule.second.is_paused || !is_saved(rule.first));
  });
}

void Rulebook::change(const std::string& target, const RuleChange& change, pid_t process) {
  const bool is_known = rules_.contains(target);
  Terms terms = overlaid(is_known && !change.resets ? rules_[target] : Terms(), change.terms);
  if (terms.is_paused == false) terms.is_paused.reset();
  if (!is_known && terms != Terms() && rules_.size() >= most_rules)
    fail(ErrorCode::invalid_argument, "there are {} rules, which is the limit; drop some with --reset",
         most_rules);
  Descriptor watched;
  if (process && !is_known) {
    watched = follow_process(process);
    if (!watched) fail_with_errno(fmt::format("follow process {}", process), ErrorCode::invalid_argument);
  }
  if (change.saves) {
    if (!change.resets && read_saved_rules()[target] != (saved_.contains(target) ? saved_[target] : Terms()))
      fail(ErrorCode::invalid_argument,
           "the saved rule has changed since the daemon started; run `lull stop` to have it read, or replace "
           "it with --reset");
    save_rule(target, without_pause(terms));
    saved_[target] = without_pause(terms);
  }

  if (terms == Terms()) return forget(target);
  rules_[target] = terms;
  if (!watched) return;
  lapses_[target] = loop_.whenever_readable(std::move(watched), [this, target] {
    // Forgetting the rule drops this callback.
    const Task on_lapse = on_lapse_;
    forget(std::string(target));
    on_lapse();
  });
}

void Rulebook::forget(const std::string& target) {
  rules_.erase(target);
  lapses_.erase(target);
}

}  // namespace lull::daemon
