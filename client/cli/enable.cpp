#include <sys/stat.h>

#include <boost/algorithm/string/replace.hpp>
#include <cstdio>
#include <lull/lull.hpp>
#include <nlohmann/json.hpp>

#include "client/cli/client_variables.hpp"
#include "client/cli/draft_file.hpp"
#include "client/cli/drop_in.hpp"
#include "client/cli/service_unit.hpp"
#include "proto/fail.hpp"
#include "proto/text.hpp"

namespace lull::cli {
namespace {

namespace fs = std::filesystem;

// systemd reads JSON's escapes, and expands what follows a percent sign.
std::string environment_line(const std::string& entry) {
  try {
    return "Environment=" + boost::replace_all_copy(nlohmann::json(entry).dump(), "%", "%%") + '\n';
  } catch (const nlohmann::json::type_error&) {
    fail(ErrorCode::invalid_argument, "systemd takes only UTF-8, which {} is not", printable(entry));
  }
}

// The service's own choice of drivers, which is now for its workers.
std::string kept_for_workers(const ServiceUnit& service, const std::string& variable) {
  for (const std::string& entry : with_real_drivers(service.environment()))
    if (entry.starts_with(variable + '=')) return "LULL_" + entry;
  return "LULL_" + variable + '=';
}

std::string environment_lines(const ServiceUnit& service, const fs::path& vendors,
                              const ClientOptions& options) {
  std::string lines = environment_line("OCL_ICD_VENDORS=" + (vendors / "").native());
  lines += "UnsetEnvironment=OCL_ICD_FILENAMES\n";
  for (const char* variable : {"OCL_ICD_VENDORS", "OCL_ICD_FILENAMES"})
    lines += environment_line(kept_for_workers(service, variable));
  for (const auto& [name, value] : variables_for(options))
    lines += environment_line(fmt::format("{}={}", name, value));
  return lines;
}

// Returns where it listens.
std::string start_socket(const Systemctl& systemctl, const std::string& daemon) {
  const std::string socket = daemon + ".socket";
  if (systemctl.show(socket, "LoadState")["LoadState"] == "not-found") {
    // lull is installed where systemd does not look.
    const fs::path units = beside_program(systemctl.is_for_user() ? LULL_BIN_TO_USER_UNITS "/lulld"
                                                                  : LULL_BIN_TO_SYSTEM_UNITS "/lulld@");
    if (!fs::exists(units.native() + ".service"))
      fail(ErrorCode::internal, "there is no {}.service; install lull with `cmake --install`",
           units.string());
    systemctl.run({"link", "--", units.native() + ".socket", units.native() + ".service"});
  }
  systemctl.run({"start", "--", socket});
  const std::string listen = systemctl.show(socket, "Listen")["Listen"];
  return listen.substr(0, listen.rfind(" (Stream)"));
}

void write_drop_in(const fs::path& file, std::string_view text) {
  ::umask(022);
  fs::create_directories(file.parent_path());
  DraftFile draft(file);
  while (!text.empty()) text.remove_prefix(checked(::write(draft.descriptor(), text.data(), text.size())));
  draft.close();
  draft.publish();
}

void require_rights(const Systemctl& systemctl) {
  if (!systemctl.is_for_user() && ::geteuid() != 0)
    fail(ErrorCode::invalid_argument,
         "only root can change a system unit; use sudo, or --user for one of your own");
}

void announce(const Systemctl& systemctl, const ServiceUnit& service, const char* deed) {
  systemctl.run({"daemon-reload"});
  fmt::print("{} {}\nIt takes effect at the service's next start: {} try-restart {}\n", deed,
             printable(service.drop_in_file().native()), systemctl.command(), service.name());
}

}  // namespace

void enable(const UnitOptions& unit, const ClientOptions& options) {
  if (options.wait && !options.wait->empty()) parse_wait(*options.wait);
  const Systemctl systemctl(unit.is_users);
  require_rights(systemctl);
  const ServiceUnit service(systemctl, unit.name);
  service.require_suitable();
  const fs::path vendors = installed_vendors_folder();
  service.require_reach(vendors);
  const std::string variables = environment_lines(service, vendors, options);

  const std::string daemon = service.daemon_name();
  const std::string socket = start_socket(systemctl, daemon);
  service.require_reach(socket);
  // The service could report a wrong device only as a lack of devices.
  ::setenv("LULL_SOCKET", socket.c_str(), 1);
  if (options.device) connect({.device = *options.device});

  write_drop_in(service.drop_in_file(),
                fmt::format("# Written by `lull enable`, and removed by `lull disable`.\n"
                            "[Unit]\nWants={0}.socket\nAfter={0}.socket {0}.service\n\n[Service]\n{1}{2}",
                            daemon, environment_line("LULL_SOCKET=" + socket), variables));
  announce(systemctl, service, "Wrote");
}

void disable(const UnitOptions& unit) {
  const Systemctl systemctl(unit.is_users);
  require_rights(systemctl);
  const ServiceUnit service(systemctl, unit.name);
  if (!fs::remove(service.drop_in_file())) return fmt::print("{} does not go through lull\n", service.name());
  std::error_code holds_others;
  fs::remove(service.drop_in_file().parent_path(), holds_others);
  announce(systemctl, service, "Removed");
}

}  // namespace lull::cli
