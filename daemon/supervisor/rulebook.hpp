#pragma once

#include <sys/types.h>

#include "daemon/link/event_loop.hpp"
#include "daemon/schedule/rules.hpp"

namespace lull::daemon {

// The rules in force. It starts with the saved ones.
class Rulebook {
 public:
  // `on_lapse` follows when a rule has ended with its process.
  Rulebook(EventLoop& loop, Task on_lapse);

  const Rules& rules() const { return rules_; }
  bool is_saved(const std::string& target) const;
  // Whether any rule for later clients would end with the daemon.
  bool has_unsaved_rules() const;
  // Why the saved rules are not in force, or empty.
  const std::string& problem() const { return problem_; }

  // The rule ends with `process`, unless that is 0. If this throws, nothing has changed.
  void change(const std::string& target, const RuleChange& change, pid_t process);

 private:
  void forget(const std::string& target);

  EventLoop& loop_;
  Task on_lapse_;
  Rules rules_;
  Rules saved_;
  std::string problem_;
  std::map<std::string, Subscription> lapses_;
};

}  // namespace lull::daemon
