#include <fcntl.h>
#include <spdlog/spdlog.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <CLI/CLI.hpp>
#include <csignal>

#include "daemon/link/heap.hpp"
#include "daemon/settings/settings_file.hpp"
#include "daemon/supervisor/log.hpp"
#include "daemon/supervisor/supervisor.hpp"
#include "daemon/worker/worker.hpp"
#include "proto/fail.hpp"
#include "proto/rendezvous.hpp"
#include "proto/text.hpp"

namespace lull::daemon {
namespace {

constexpr Duration usual_idle_exit = 10min;

struct Options {
  std::string socket;
  std::string config;
  std::optional<double> keep_warm_seconds;
  bool only_checks = false;
  std::optional<double> drain_seconds;
  std::optional<double> idle_exit_seconds;
  std::string log_level;
  bool is_on_demand = false;
  std::string worker_device;
  std::string back_end_to_discover;
  bool is_thermometer = false;
};

void declare(CLI::App& app, Options& options) {
  const CLI::Range seconds(0.0, 1e8, "SECONDS");
  app.set_version_flag("--version", "lulld " LULL_VERSION);
  app.add_option("--socket", options.socket,
                 "Where to listen; by default LULL_SOCKET, or this user's own place");
  app.add_option("--config", options.config,
                 "The TOML file of settings; by default the first of the usual ones")
      ->type_name("FILE");
  app.add_flag("--check", options.only_checks, "Only check the file of settings");
  app.add_option("--drain", options.drain_seconds, "How long running jobs may delay a stop")->check(seconds);
  app.add_option("--keep-warm", options.keep_warm_seconds,
                 "How long an empty worker waits for the next client")
      ->check(seconds);
  app.add_option("--idle-exit", options.idle_exit_seconds, "Exit after this long with no client")
      ->check(seconds);
  app.add_option("--log-level", options.log_level)
      ->check(CLI::IsMember({"debug", "info", "warning", "error"}));
  // For lull's own use.
  app.add_flag("--on-demand", options.is_on_demand)->group("");
  app.add_option("--worker", options.worker_device)->group("");
  app.add_option("--discover", options.back_end_to_discover)->group("");
  app.add_flag("--thermometer", options.is_thermometer)->group("");
}

Duration to_duration(double seconds) {
  return std::chrono::duration_cast<Duration>(std::chrono::duration<double>(seconds));
}

// The usual limit of 1,024 is kept low for select(), which lull does not use.
void allow_all_descriptors() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

// The process that a client started exits here, which tells the client that the socket is ready.
void go_into_background(const std::filesystem::path& log) {
  const Descriptor file(::open(log.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600));
  if (!file) fail_with_errno("write " + log.string());
  if (::daemon(0, 0)) fail_with_errno("go into the background");
  ::dup2(file.get(), STDERR_FILENO);
}

std::filesystem::path settings_file(const Options& options) {
  return options.config.empty() ? usual_settings_file() : std::filesystem::path(options.config);
}

// `comes_back` says that the next client will have us started again.
Settings settings_for(const Options& options, bool comes_back) {
  Settings settings = read_settings(settings_file(options));
  if (!options.log_level.empty()) settings.log_level = options.log_level;
  if (options.keep_warm_seconds) settings.keep_warm = to_duration(*options.keep_warm_seconds);
  if (options.drain_seconds) settings.drain_time = to_duration(*options.drain_seconds);
  if (options.idle_exit_seconds) settings.idle_exit = to_duration(*options.idle_exit_seconds);
  if (comes_back && !settings.idle_exit) settings.idle_exit = usual_idle_exit;
  if (settings.idle_exit == Duration::max()) settings.idle_exit.reset();
  return settings;
}

Settings settings_from_supervisor() {
  const char* text = std::getenv(settings_variable);
  return parse_settings(text ? text : "", settings_variable);
}

void check_settings(const Options& options) {
  const std::filesystem::path file = settings_file(options);
  read_settings(file);
  fmt::print("{}\n",
             file.empty() ? "there is no file of settings" : printable(file.native()) + " is in order");
}

// Returns nothing if a client started us, and another daemon can serve it.
std::optional<Listener> claim_socket(const Options& options) {
  const std::filesystem::path socket = !options.socket.empty() ? std::filesystem::path(options.socket)
                                       : named_socket()        ? *named_socket()
                                                               : default_socket();
  std::optional<Listener> listener = Listener::claim(socket);
  if (!listener && !options.is_on_demand)
    fail(ErrorCode::no_daemon,
         "another lulld is listening on {}; `lull stop` ends it, or `systemctl stop` its socket unit",
         socket.string());
  return listener;
}

void run_supervisor(const Options& options) {
  // Until the loop takes it, a reload must not kill us.
  std::signal(SIGHUP, SIG_IGN);
  // It is that of the service which our client belongs to.
  if (options.is_on_demand) ::unsetenv("NOTIFY_SOCKET");

  std::optional<Listener> listener = Listener::inherit();
  const auto read = [&, comes_back = listener || options.is_on_demand] {
    return settings_for(options, comes_back);
  };
  Settings settings;
  try {
    settings = read();
  } catch (const Error& error) {
    if (listener)
      listener->turn_away({ErrorCode::no_daemon, fmt::format("cannot start the daemon: {}", error.what())});
    throw;
  }
  set_log_level(settings.log_level);

  if (!listener) listener = claim_socket(options);
  if (!listener) return;
  if (options.is_on_demand) go_into_background(listener->path().parent_path() / "log");
  allow_all_descriptors();
  spdlog::info("lulld {} is listening on {}", LULL_VERSION, printable(listener->path().string()));
  supervise(std::move(*listener), std::move(settings), read);
}

int run(int count, char** words) {
  CLI::App app("Runs GPU jobs for this user's processes, and sleeps until they finish.", "lulld");
  Options options;
  declare(app, options);
  try {
    app.parse(count, words);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) ? 2 : 0;
  }
  // Children are started as /proc/self/exe, and would show as "exe".
  ::prctl(PR_SET_NAME, options.worker_device.empty() ? "lulld" : "lull-worker");
  std::signal(SIGPIPE, SIG_IGN);
  reuse_memory_of_frames();
  start_log();
  set_log_level(options.log_level);

  if (!options.worker_device.empty()) run_worker(options.worker_device, settings_from_supervisor());
  if (options.is_thermometer) {
    run_thermometer();
    return 0;
  }
  if (!options.back_end_to_discover.empty()) {
    run_discovery(options.back_end_to_discover);
  } else {
    options.only_checks ? check_settings(options) : run_supervisor(options);
  }
  return 0;
}

}  // namespace
}  // namespace lull::daemon

int main(int count, char** words) {
  try {
    return lull::daemon::run(count, words);
  } catch (const std::exception& error) {
    lull::daemon::log_last_words(error.what());
    const auto* own = dynamic_cast<const lull::Error*>(&error);
    return own && own->code() == lull::ErrorCode::invalid_argument ? 2 : 1;
  }
}
