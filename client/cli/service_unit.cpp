#include "client/cli/service_unit.hpp"

#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <iomanip>
#include <sstream>

#include "proto/fail.hpp"
#include "proto/files.hpp"
#include "proto/text.hpp"

namespace lull::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* wanted_properties =
    "Id,LoadState,User,DynamicUser,RootDirectory,RootImage,ProtectHome,PrivateTmp,Environment,"
    "EnvironmentFiles";

// systemctl would take anything else for a pattern or a path.
bool is_unit_name(std::string_view name) {
  return !name.empty() && std::ranges::all_of(name, [](unsigned char each) {
    return std::isalnum(each) || std::string_view(":_.\\@-").find(char(each)) != std::string_view::npos;
  });
}

const passwd& account_of(const std::string& user) {
  const bool is_number = user.find_first_not_of("0123456789") == user.npos;
  const passwd* account =
      is_number ? ::getpwuid(std::strtoul(user.c_str(), nullptr, 10)) : ::getpwnam(user.c_str());
  if (!account || !is_unit_name(account->pw_name))
    fail(ErrorCode::invalid_argument, "there is no user '{}' that lulld could run as", user);
  return *account;
}

bool is_inside(const fs::path& path, std::initializer_list<const char*> folders) {
  return std::ranges::any_of(folders, [&](const char* folder) { return path.native().starts_with(folder); });
}

bool chooses_drivers(const fs::path& environment_file) {
  std::ifstream lines(environment_file);
  for (std::string line; std::getline(lines >> std::ws, line);)
    if (line.starts_with("OCL_ICD_VENDORS")) return true;
  return false;
}

}  // namespace

ServiceUnit::ServiceUnit(const Systemctl& systemctl, std::string name) : is_users_(systemctl.is_for_user()) {
  if (!is_unit_name(name))
    fail(ErrorCode::invalid_argument, "'{}' is not the name of a unit", printable(name));
  properties_ = systemctl.show(name, wanted_properties);
  name_ = property("Id");
  if (!name_.ends_with(".service")) fail(ErrorCode::invalid_argument, "{} is not a service", name);
}

fs::path ServiceUnit::drop_in_file() const {
  if (is_users_ && configuration_home().empty()) fail(ErrorCode::invalid_argument, "HOME is not set");
  const fs::path units = is_users_ ? configuration_home() / "systemd/user" : "/etc/systemd/system";
  // The last in the alphabet wins.
  return units / (name_ + ".d") / "zz-lull.conf";
}

void ServiceUnit::require_suitable() const {
  const auto refuse = [&](std::string_view reason) {
    fail(ErrorCode::invalid_argument, "{} {}", name_, reason);
  };
  if (const std::string state = property("LoadState"); state != "loaded")
    refuse(state != "not-found" ? "cannot be used: its state is " + state
           : is_users_          ? "is not among your own units"
                                : "is not among the system's units; for one of your own, add --user");
  if (name_ == "lulld.service" || name_.starts_with("lulld@")) refuse("is lull itself");
  if (property("DynamicUser") == "yes")
    refuse("has DynamicUser=yes, and lulld needs a lasting user to run as");
  if (!property("RootDirectory").empty() || !property("RootImage").empty())
    refuse("has a root folder of its own, where lull is not installed");
  std::istringstream files(property("EnvironmentFiles"));
  for (std::string line; std::getline(files, line);)
    if (const std::string file = line.substr(0, line.rfind(" (")); chooses_drivers(file))
      refuse(fmt::format("sets OCL_ICD_VENDORS in {}, which would win over lull; use Environment= for it",
                         file));
}

void ServiceUnit::require_reach(const fs::path& path) const {
  const auto refuse = [&](std::string_view obstacle) {
    fail(ErrorCode::invalid_argument, "{} keeps {} from {}", obstacle, name_, path.string());
  };
  const std::string homes = property("ProtectHome");
  if ((homes == "yes" || homes == "tmpfs") && is_inside(path, {"/home/", "/root/", "/run/user/"}))
    refuse("ProtectHome=" + homes);
  if (property("PrivateTmp") == "yes" && is_inside(path, {"/tmp/", "/var/tmp/"})) refuse("PrivateTmp=yes");

  const uid_t user = is_users_ ? ::geteuid() : account_of(property("User")).pw_uid;
  struct stat status {};
  for (fs::path folder = path.parent_path(); user && folder.has_relative_path();
       folder = folder.parent_path())
    if (::stat(folder.c_str(), &status) == 0 && status.st_uid != user &&
        !(status.st_mode & (S_IXGRP | S_IXOTH)))
      refuse("the mode of " + folder.string());
}

std::string ServiceUnit::daemon_name() const {
  return is_users_ ? "lulld" : std::string("lulld@") + account_of(property("User")).pw_name;
}

Environment ServiceUnit::environment() const {
  Environment entries;
  std::istringstream words(property("Environment"));
  for (std::string entry; words >> std::quoted(entry);) entries.push_back(entry);
  return entries;
}

std::string ServiceUnit::property(const char* name) const {
  const auto found = properties_.find(name);
  return found == properties_.end() ? "" : found->second;
}

}  // namespace lull::cli
