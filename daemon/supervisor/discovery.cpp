#include "daemon/supervisor/discovery.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "daemon/device/back_ends.hpp"
#include "daemon/link/worker.pb.h"

namespace lull::daemon {
namespace {

constexpr std::size_t most_surveys = 64;

wire::Devices problem(std::size_t back_end, std::string_view reason) {
  wire::Devices none;
  none.add_problems(fmt::format("{}: {}", back_end_names[back_end], reason));
  return none;
}

}  // namespace

void Discovery::find(const Environment& driver_variables, OnFound on_found) {
  if (const auto known = surveys_.find(driver_variables); known != surveys_.end()) {
    Survey& survey = *known->second;
    return survey.devices ? on_found(*survey.devices) : survey.waiting.push_back(std::move(on_found));
  }
  if (surveys_.size() >= most_surveys)
    std::erase_if(surveys_, [](const auto& entry) { return entry.second->devices.has_value(); });
  const auto survey = std::make_shared<Survey>();
  survey->probes.resize(back_end_names.size());
  survey->waiting.push_back(std::move(on_found));
  for (std::size_t index = 0; index < survey->probes.size(); ++index)
    start_probe(driver_variables, survey, index);
  surveys_[driver_variables] = survey;
}

void Discovery::start_probe(const Environment& variables, const std::shared_ptr<Survey>& survey,
                            std::size_t index) {
  const auto finish = [this, variables, weak = std::weak_ptr(survey), index](wire::Devices outcome) {
    if (const auto alive = weak.lock(); alive && !alive->probes[index].outcome)
      conclude(variables, *alive, index, std::move(outcome));
  };
  Probe& probe = survey->probes[index];
  probe.child = children_.start({"--discover", std::string(back_end_names[index])}, variables, -1,
                                [](const std::string&) {});
  probe.child.channel->listen<wire::Report>(
      [finish, index](wire::Report& report, Descriptor) {
        finish(report.has_fault() ? problem(index, report.fault().message()) : report.devices());
      },
      [finish, index](const std::optional<Error>&) {
        finish(problem(index, "a driver crashed while listing its devices"));
      });
  const double seconds = std::chrono::duration<double>(settings_.discovery_timeout).count();
  probe.timeout = loop_.after(settings_.discovery_timeout, [finish, index, seconds] {
    finish(problem(index, fmt::format("a driver did not list its devices within {} s", seconds)));
  });
}

void Discovery::conclude(const Environment& variables, Survey& survey, std::size_t index,
                         wire::Devices outcome) {
  children_.kill(survey.probes[index].child.pid);
  survey.probes[index] = {.outcome = std::move(outcome)};
  if (!std::ranges::all_of(survey.probes, [](const Probe& probe) { return probe.outcome.has_value(); }))
    return;

  wire::Devices& devices = survey.devices.emplace();
  for (const Probe& probe : survey.probes) devices.MergeFrom(*probe.outcome);
  for (const wire::Device& device : devices.found()) spdlog::info("found {}: {}", device.id(), device.name());
  for (const std::string& reason : devices.problems()) spdlog::info("no devices from {}", reason);
  // The user is likely to install a driver and try again.
  if (devices.found().empty()) surveys_.erase(variables);
  for (const OnFound& on_found : std::exchange(survey.waiting, {})) on_found(devices);
}

}  // namespace lull::daemon
