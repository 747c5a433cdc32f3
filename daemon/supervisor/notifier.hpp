#pragma once

#include <string>

#include "daemon/link/event_loop.hpp"

namespace lull::daemon {

// Tells systemd how the daemon fares. Without systemd it does nothing, and sets no timer.
class Notifier {
 public:
  Notifier(EventLoop& loop, std::function<std::size_t()> count_clients);

  void ready();
  // Runs the reload, which returns its complaint or "".
  void reloading(const std::function<std::string()>& reload);
  void stopping(Duration drain_time);

  // Call it when a connection has opened or closed. The watchdog is on only while there are any, so that an
  // idle daemon never wakes.
  void note_change();

 private:
  void tell_status();
  void set_watchdog(bool is_on);
  void feed_watchdog();

  EventLoop& loop_;
  const std::function<std::size_t()> count_clients_;
  bool is_reporting_;
  std::uint64_t watchdog_microseconds_ = 0;
  std::string complaint_;
  Subscription next_status_;
  Subscription next_feeding_;
};

}  // namespace lull::daemon
