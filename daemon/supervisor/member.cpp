#include "daemon/supervisor/member.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <fstream>

#include "daemon/schedule/device_choice.hpp"

namespace lull::daemon {
namespace {

pid_t parent_of(pid_t pid) {
  std::ifstream status(fmt::format("/proc/{}/status", pid));
  for (std::string line; std::getline(status, line);)
    if (line.starts_with("PPid:")) return pid_t(std::strtol(line.c_str() + line.find(':') + 1, nullptr, 10));
  return 0;
}

// systemd names each control group after its unit, in the unified hierarchy or else in one of its own.
std::filesystem::path control_group_of(pid_t pid) {
  std::ifstream groups(fmt::format("/proc/{}/cgroup", pid));
  for (std::string line; std::getline(groups, line);)
    if (line.starts_with("0::") || line.find(":name=systemd:") != line.npos)
      return line.substr(line.find('/'));
  return {};
}

std::vector<std::string> targets_of_process(pid_t pid) {
  constexpr std::size_t most_generations = 64;
  std::vector<std::string> targets;
  for (pid_t each = pid; each && targets.size() < most_generations; each = parent_of(each))
    targets.push_back(fmt::format("pid:{}", each));
  for (auto group = control_group_of(pid); group.has_filename(); group = group.parent_path())
    targets.push_back("unit:" + group.filename().string());
  return targets;
}

}  // namespace

std::string Member::own_target() const {
  return serial ? fmt::format("client:{}/{}", pid, serial) : fmt::format("client:{}", id);
}

std::vector<std::string> Member::targets() {
  if (process_targets_.empty()) process_targets_ = targets_of_process(pid);
  std::vector<std::string> all{own_target()};
  all.insert(all.end(), process_targets_.begin(), process_targets_.end());
  if (!group.empty()) all.push_back("group:" + group);
  all.insert(all.end(), device_targets_.begin(), device_targets_.end());
  return all;
}

void Member::use(const wire::Device& chosen, const wire::Devices& all) {
  device = chosen;
  device_targets_.clear();
  for (const wire::Device& each : all.found())
    if (is_same_card(each, chosen)) device_targets_.push_back("device:" + each.id());
  device_targets_.emplace_back(chosen.is_gpu() ? "device:gpu" : "device:cpu");
}

void Member::leave_device() {
  device.Clear();
  device_targets_.clear();
}

std::string Member::card() const {
  return device.uuid().empty() ? device.id() + device.name() : device.uuid();
}

}  // namespace lull::daemon
