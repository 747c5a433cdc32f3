#pragma once

#include "daemon/link/worker.pb.h"
#include "daemon/supervisor/children.hpp"

namespace lull::daemon {

// The cards' temperatures, from a child that runs only while somebody has a use for them.
class Sensors {
 public:
  Sensors(EventLoop& loop, Children& children, Task on_change)
      : loop_(loop), children_(children), on_change_(std::move(on_change)) {}

  // Calls back, perhaps at once, when it is known which cards have a sensor.
  void when_known(Task task);
  void keep_reading(bool is_needed);

  bool is_known() const { return is_known_; }
  std::optional<int> celsius(const std::string& uuid) const;
  // Throws `invalid_argument` if it is known that the card has none.
  void require(const std::string& uuid, std::string_view label) const;

 private:
  void start();
  void hear(const wire::Report& report);
  void conclude(std::string problem);
  void stop_soon_unless_needed();

  EventLoop& loop_;
  Children& children_;
  Task on_change_;
  std::unique_ptr<Channel> channel_;
  Subscription leash_;
  Subscription next_step_;  // giving up on the child, or starting another
  Subscription stop_;
  std::vector<Task> waiting_;
  std::map<std::string, int> readings_;
  std::string problem_;
  bool is_running_ = false;
  bool is_known_ = false;
  bool is_needed_ = false;
};

}  // namespace lull::daemon
