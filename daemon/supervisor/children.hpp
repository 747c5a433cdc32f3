#pragma once

#include <functional>
#include <map>
#include <string>

#include "daemon/link/channel.hpp"
#include "daemon/settings/settings.hpp"
#include "proto/environment.hpp"

namespace lull::daemon {

// Starts this program again, as a worker or for discovery, and reaps it.
class Children {
 public:
  // Gets how it ended, such as "was killed by signal 11 (Segmentation fault)".
  using OnExit = std::function<void(const std::string& fate)>;

  struct Child {
    pid_t pid;
    std::unique_ptr<Channel> channel;
  };

  Children(EventLoop& loop, const Settings& settings);
  // Kills them all, and waits until they are gone.
  ~Children();

  // `driver_variables` go over the daemon's own environment. `page` becomes `counters_descriptor`.
  Child start(std::vector<std::string> arguments, const Environment& driver_variables, int page,
              OnExit on_exit);

  // Does nothing if it has been reaped, when its pid may be somebody else's.
  void kill(pid_t pid);

 private:
  void reap();

  EventLoop& loop_;
  const Settings& settings_;
  std::map<pid_t, OnExit> running_;
  Subscription exits_;
};

}  // namespace lull::daemon
