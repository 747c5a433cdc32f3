#include <fcntl.h>
#include <malloc.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <CLI/CLI.hpp>
#include <csignal>

#include "daemon/settings/settings_file.hpp"
#include "daemon/supervisor/supervisor.hpp"
#include "daemon/worker/worker.hpp"
#include "proto/fail.hpp"
#include "proto/rendezvous.hpp"
#include "proto/text.hpp"

namespace lull::daemon {
namespace {

constexpr Duration on_demand_idle_exit = 10min;

struct Options {
  std::string socket;
  std::string config;
  std::optional<double> keep_warm_seconds;
  std::optional<double> idle_exit_seconds;
  std::string log_level;
  bool is_on_demand = false;
  std::string worker_device;
  std::string back_end_to_discover;
};

void declare(CLI::App& app, Options& options) {
  const CLI::Range seconds(0.0, 1e8, "SECONDS");
  app.set_version_flag("--version", "lulld " LULL_VERSION);
  app.add_option("--socket", options.socket,
                 "Where to listen; by default LULL_SOCKET, or this user's own place");
  app.add_option("--config", options.config,
                 "The TOML file of settings; by default the first of the usual ones")
      ->type_name("FILE");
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

// By itself malloc hands a job's frames back to the kernel, and the next job faults them in again.
void reuse_memory_of_frames() {
  ::mallopt(M_MMAP_THRESHOLD, 4 << 20);
  ::mallopt(M_TRIM_THRESHOLD, 8 << 20);
}

// The process that a client started exits here, which tells the client that the socket is ready.
void go_into_background(const std::filesystem::path& log) {
  const Descriptor file(::open(log.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600));
  if (!file) fail_with_errno("write " + log.string());
  if (::daemon(0, 0)) fail_with_errno("go into the background");
  ::dup2(file.get(), STDERR_FILENO);
}

Settings settings_for(const Options& options) {
  Settings settings = read_settings(options.config.empty() ? usual_settings_file().native() : options.config);
  if (!options.log_level.empty()) settings.log_level = options.log_level;
  if (options.keep_warm_seconds) settings.keep_warm = to_duration(*options.keep_warm_seconds);
  if (options.idle_exit_seconds) settings.idle_exit = to_duration(*options.idle_exit_seconds);
  if (options.is_on_demand && !settings.idle_exit) settings.idle_exit = on_demand_idle_exit;
  if (settings.idle_exit == Duration::max()) settings.idle_exit.reset();
  return settings;
}

Settings settings_from_supervisor() {
  const char* text = std::getenv(settings_variable);
  return parse_settings(text ? text : "", settings_variable);
}

void run_supervisor(const Options& options) {
  const Settings settings = settings_for(options);
  spdlog::set_level(spdlog::level::from_str(settings.log_level));
  const std::filesystem::path socket = !options.socket.empty() ? std::filesystem::path(options.socket)
                                       : named_socket()        ? *named_socket()
                                                               : default_socket();
  std::optional<Listener> listener = Listener::claim(socket);
  if (!listener && options.is_on_demand) return;
  if (!listener)
    fail(ErrorCode::no_daemon, "another lulld is listening on {}; `lull stop` ends it", socket.string());
  if (options.is_on_demand) go_into_background(socket.parent_path() / "log");
  allow_all_descriptors();
  spdlog::info("lulld {} is listening on {}", LULL_VERSION, printable(socket.string()));
  supervise(std::move(*listener), settings);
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
  spdlog::set_default_logger(spdlog::stderr_logger_mt("lulld"));
  spdlog::set_pattern("%Y-%m-%d %T.%e [%P] %l: %v");
  spdlog::set_level(spdlog::level::from_str(options.log_level));

  if (!options.worker_device.empty()) run_worker(options.worker_device, settings_from_supervisor());
  options.back_end_to_discover.empty() ? run_supervisor(options)
                                       : run_discovery(options.back_end_to_discover);
  return 0;
}

}  // namespace
}  // namespace lull::daemon

int main(int count, char** words) {
  try {
    return lull::daemon::run(count, words);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "lulld: %s\n", lull::printable_lines(error.what()).c_str());
    const auto* own = dynamic_cast<const lull::Error*>(&error);
    return own && own->code() == lull::ErrorCode::invalid_argument ? 2 : 1;
  }
}
