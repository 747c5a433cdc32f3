#include "daemon/supervisor/discovery.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "daemon/schedule/device_choice.hpp"
#include "daemon/supervisor/driver_files.hpp"

namespace lull::daemon {
namespace {

constexpr std::size_t most_surveys = 64;
constexpr Duration longest_recheck_interval = 5min;

// A driver that failed to start may merely offer nothing.
bool may_be_incomplete(const wire::Devices& devices) {
  return !devices.problems().empty() || std::ranges::none_of(devices.found(), &wire::Device::is_gpu);
}

// Names those of `ever_found` that are missing, and adds the new ones to it.
void note_absences(std::vector<wire::Device>& ever_found, wire::Devices& devices) {
  std::vector<wire::Device> missing = std::move(ever_found);
  for (const wire::Device& device : devices.found()) {
    const auto former = std::ranges::find_if(missing, [&](auto& each) { return is_alike(each, device); });
    if (former != missing.end()) missing.erase(former);
  }
  for (const wire::Device& device : missing)
    devices.add_problems(fmt::format("{}, which was {}: it is gone", device.name(), device.id()));
  ever_found = std::move(missing);
  ever_found.insert(ever_found.begin(), devices.found().begin(), devices.found().end());
}

}  // namespace

bool Discovery::Survey::is_awaited() const { return std::ranges::any_of(back_ends, &BackEnd::is_awaited); }

void Discovery::find(const Environment& driver_variables, OnFound on_found) {
  Survey& survey = survey_for(driver_variables);
  if (!survey.is_awaited()) refresh(survey);
  if (survey.is_awaited()) return survey.waiting.push_back(std::move(on_found));
  const std::shared_ptr<const Findings> findings = survey.findings;
  on_found(*findings);
}

void Discovery::doubt(const Environment& driver_variables) {
  if (const auto known = surveys_.find(driver_variables); known != surveys_.end())
    known->second.is_in_doubt = true;
}

Discovery::Survey& Discovery::survey_for(const Environment& driver_variables) {
  if (const auto known = surveys_.find(driver_variables); known != surveys_.end()) return known->second;
  if (surveys_.size() >= most_surveys)
    std::erase_if(surveys_, [](const auto& entry) { return !entry.second.is_awaited(); });
  return surveys_[driver_variables] = {driver_variables,
                                       telltale_files(children_.environment_for(driver_variables))};
}

void Discovery::refresh(Survey& survey) {
  std::string state = state_of(survey.telltales);
  const bool have_files_changed = state != survey.state_of_telltales;
  const bool is_suspect = std::exchange(survey.is_in_doubt, false) || have_files_changed;
  if (!is_suspect && Clock::now() < survey.next_recheck) return;
  survey.state_of_telltales = std::move(state);
  survey.recheck_interval = is_suspect ? settings_.discovery_timeout / 3
                                       : std::min(2 * survey.recheck_interval, longest_recheck_interval);
  survey.next_recheck = Clock::now() + survey.recheck_interval;

  for (std::size_t index = 0; index < survey.back_ends.size(); ++index) {
    const BackEnd& back_end = survey.back_ends[index];
    // Nobody waits twice for a driver that hangs, or at all for a look on the off chance.
    const bool is_awaited = is_suspect && !back_end.listing.has_hung;
    if (is_awaited || have_files_changed || (!back_end.search && may_be_incomplete(back_end.listing.devices)))
      search(survey, index, is_awaited);
  }
}

void Discovery::search(Survey& survey, std::size_t index, bool is_awaited) {
  BackEnd& back_end = survey.back_ends[index];
  back_end.is_awaited = is_awaited;
  back_end.search =
      std::make_unique<Search>(loop_, children_, settings_.discovery_timeout, back_end_names[index],
                               survey.driver_variables, [&survey, &back_end](Search::Listing listing) {
                                 back_end = {std::move(listing)};
                                 if (!survey.is_awaited()) conclude(survey);
                               });
}

void Discovery::conclude(Survey& survey) {
  const auto findings = std::make_shared<Findings>(Findings{.time = Clock::now()});
  wire::Devices& devices = findings->devices;
  for (const BackEnd& back_end : survey.back_ends) {
    devices.MergeFrom(back_end.listing.devices);
    findings->detour = overlaid(findings->detour, back_end.listing.detour);
  }
  note_absences(survey.ever_found, devices);

  const auto summary = [](const wire::Devices& told) {
    std::vector<std::string> lines;
    for (const wire::Device& device : told.found())
      lines.push_back("found " + device.id() + ": " + device.name());
    for (const std::string& reason : told.problems()) lines.push_back("nothing from " + reason);
    return lines;
  };
  if (!survey.findings || summary(survey.findings->devices) != summary(devices))
    for (const std::string& line : summary(devices)) spdlog::info("{}", line);
  survey.findings = findings;
  for (const OnFound& on_found : std::exchange(survey.waiting, {})) on_found(*findings);
}

}  // namespace lull::daemon
