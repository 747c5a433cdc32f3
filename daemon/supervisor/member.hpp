#pragma once

#include <sys/types.h>

#include <functional>

#include "daemon/link/worker.pb.h"
#include "daemon/schedule/rules.hpp"

namespace lull::daemon {

// One connection of a client, as the rules see it.
class Member {
 public:
  Member(std::uint64_t id, pid_t pid) : id(id), pid(pid) {}

  // The target that its id stands for. Unlike the id, it stays when the client reconnects.
  std::string own_target() const;
  // All that name it, the narrowest first.
  std::vector<std::string> targets();

  void use(const wire::Device& chosen, const wire::Devices& all);
  void leave_device();
  // The same under both back ends, and empty while it has no device.
  std::string card() const;

  const std::uint64_t id;
  const pid_t pid;
  std::uint64_t serial = 0;
  std::string group;
  Terms own;
  bool has_units = false;  // then it has no need to take turns
  wire::Device device;
  std::function<void()> on_new_regime;
  std::function<void()> cancel_jobs;

  // The governor's.
  Ruling ruling;
  wire::Regime regime;
  bool is_too_hot = false;

 private:
  std::vector<std::string> process_targets_;  // read from /proc on first use
  std::vector<std::string> device_targets_;
};

}  // namespace lull::daemon
