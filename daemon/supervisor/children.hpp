#pragma once

#include <functional>
#include <map>
#include <string>

#include "daemon/link/channel.hpp"
#include "daemon/settings/settings.hpp"
#include "proto/environment.hpp"

namespace lull::daemon {

Environment overlaid(Environment base, const Environment& changes);

// Starts this program again, as a worker or for discovery, and reaps it.
class Children {
 public:
  struct Fate {
    std::string text;       // such as "was killed by signal 11 (Segmentation fault)"
    bool is_crash = false;  // it brought this on itself
    bool is_bad_access = false;
  };
  using OnExit = std::function<void(const Fate&)>;

  struct Child {
    pid_t pid;
    std::unique_ptr<Channel> channel;
  };

  Children(EventLoop& loop, const Settings& settings);
  // Kills them all, and waits until they are gone.
  ~Children();

  // `driver_variables` go over the daemon's own environment.
  Environment environment_for(const Environment& driver_variables) const;

  // `page` becomes `counters_descriptor`.
  Child start(std::vector<std::string> arguments, const Environment& driver_variables, int page,
              OnExit on_exit);

  // Does nothing if it has been reaped, when its pid may be somebody else's.
  void kill(pid_t pid);
  // Dropping it kills the child. It may outlive this.
  Subscription leash(pid_t pid);

 private:
  void reap();

  EventLoop& loop_;
  const Settings& settings_;
  std::map<pid_t, OnExit> running_;
  Subscription exits_;
};

}  // namespace lull::daemon
