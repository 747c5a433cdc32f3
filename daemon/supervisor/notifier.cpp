#include "daemon/supervisor/notifier.hpp"

#include <fmt/core.h>
#include <systemd/sd-daemon.h>

#include <cstdlib>

namespace lull::daemon {
namespace {

// So that a stream of short clients costs systemd one message a second.
constexpr Duration status_delay = 1s;
// For killed workers to go, after the drain.
constexpr Duration time_to_exit = 30s;

void notify(const std::string& state) { ::sd_notify(0, state.c_str()); }

auto microseconds(Duration time) { return time / 1us; }

}  // namespace

Notifier::Notifier(EventLoop& loop, std::function<std::size_t()> count_clients)
    : loop_(loop), count_clients_(std::move(count_clients)), is_reporting_(std::getenv("NOTIFY_SOCKET")) {
  ::sd_watchdog_enabled(0, &watchdog_microseconds_);
}

void Notifier::ready() {
  notify("READY=1");
  tell_status();
}

void Notifier::reloading(const std::function<std::string()>& reload) {
  notify(fmt::format("RELOADING=1\nMONOTONIC_USEC={}", microseconds(Clock::now().time_since_epoch())));
  complaint_ = reload();
  ready();
}

void Notifier::stopping(Duration drain_time) {
  // From here on, the timeout of the stop does the watchdog's job.
  set_watchdog(false);
  is_reporting_ = false;
  next_status_ = nullptr;
  notify("STOPPING=1\nSTATUS=Waiting for running jobs");
  notify(fmt::format("EXTEND_TIMEOUT_USEC={}", microseconds(drain_time + time_to_exit)));
}

void Notifier::note_change() {
  if (!is_reporting_ || next_status_) return;
  if (!next_feeding_) set_watchdog(true);
  next_status_ = loop_.after(status_delay, [this] {
    next_status_ = nullptr;
    tell_status();
  });
}

void Notifier::tell_status() {
  const std::size_t clients = count_clients_();
  notify(fmt::format("STATUS={}{}",
                     clients ? fmt::format("Serving {} client{}", clients, clients == 1 ? "" : "s") : "Idle",
                     complaint_.empty() ? "" : "; " + complaint_));
  if (!clients && !next_status_) set_watchdog(false);
}

void Notifier::set_watchdog(bool is_on) {
  if (!watchdog_microseconds_) return;
  notify(fmt::format("WATCHDOG_USEC={}", is_on ? watchdog_microseconds_ : 0));
  next_feeding_ = nullptr;
  if (is_on) feed_watchdog();
}

void Notifier::feed_watchdog() {
  notify("WATCHDOG=1");
  next_feeding_ =
      loop_.after(std::chrono::microseconds(watchdog_microseconds_ / 2), [this] { feed_watchdog(); });
}

}  // namespace lull::daemon
