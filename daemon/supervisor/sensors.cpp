#include "daemon/supervisor/sensors.hpp"

#include "proto/fail.hpp"

namespace lull::daemon {
namespace {

constexpr Duration time_to_start = 30s;
constexpr Duration pause_before_restart = 1s;
// `lull exec` asks just before its program does.
constexpr Duration time_to_linger = 3s;

}  // namespace

void Sensors::when_known(Task task) {
  if (is_known_) {
    stop_soon_unless_needed();
    return task();
  }
  waiting_.push_back(std::move(task));
  if (!is_running_) start();
}

void Sensors::keep_reading(bool is_needed) {
  if (std::exchange(is_needed_, is_needed) == is_needed) return;
  if (is_needed && !is_running_) start();
  if (is_known_) stop_soon_unless_needed();
}

void Sensors::stop_soon_unless_needed() {
  stop_ = is_needed_ ? nullptr : loop_.after(time_to_linger, [this] {
    channel_.reset();
    leash_ = next_step_ = nullptr;
    readings_.clear();
    is_running_ = is_known_ = false;
  });
}

void Sensors::start() {
  is_running_ = true;
  try {
    Children::Child child = children_.start({"--thermometer"}, {}, -1, [](const Children::Fate&) {});
    leash_ = children_.leash(child.pid);
    channel_ = std::move(child.channel);
  } catch (const Error& error) {
    next_step_ = loop_.after(0s, [this, error] { conclude(error.what()); });
    return;
  }
  channel_->listen<wire::Report>([this](wire::Report& report, Descriptor) { hear(report); },
                                 [this](const std::optional<Error>&) {
                                   if (!is_known_) conclude("NVML crashed");
                                   // The last readings stand meanwhile.
                                   if (!readings_.empty())
                                     next_step_ = loop_.after(pause_before_restart, [this] { start(); });
                                 });
  next_step_ = loop_.after(time_to_start, [this] { conclude("NVML hangs"); });
}

void Sensors::hear(const wire::Report& report) {
  next_step_ = nullptr;
  for (const auto& [uuid, celsius] : report.temperatures().by_uuid()) readings_[uuid] = int(celsius);
  conclude(report.fault().message());
}

void Sensors::conclude(std::string problem) {
  problem_ = std::move(problem);
  if (!std::exchange(is_known_, true)) stop_soon_unless_needed();
  for (const Task& task : std::exchange(waiting_, {})) task();
  on_change_();
}

std::optional<int> Sensors::celsius(const std::string& uuid) const {
  const auto found = readings_.find(uuid);
  return found == readings_.end() ? std::nullopt : std::optional(found->second);
}

void Sensors::require(const std::string& uuid, std::string_view label) const {
  if (!is_known_ || celsius(uuid)) return;
  fail(ErrorCode::invalid_argument,
       "--max-temp needs a temperature sensor, and NVML has none for {}{}; use --limit instead", label,
       problem_.empty() ? "" : " (" + problem_ + ")");
}

}  // namespace lull::daemon
