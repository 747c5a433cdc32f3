#include "daemon/supervisor/children.hpp"

#include <fmt/core.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>

#include "proto/spawn.hpp"

namespace lull::daemon {
namespace {

Children::Fate fate_of(int status) {
  if (WIFEXITED(status)) return {fmt::format("exited with status {}", WEXITSTATUS(status)), true};
  const int signal = WTERMSIG(status);
  return {fmt::format("was killed by signal {} ({})", signal, ::strsignal(signal)),
          signal == SIGSEGV || signal == SIGBUS || signal == SIGABRT || signal == SIGILL ||
              signal == SIGFPE || signal == SIGTRAP || signal == SIGSYS,
          signal == SIGSEGV || signal == SIGBUS};
}

}  // namespace

Environment overlaid(Environment base, const Environment& changes) {
  for (const std::string& change : changes) {
    const std::string name = change.substr(0, change.find('=') + 1);
    std::erase_if(base, [&](const std::string& entry) { return entry.starts_with(name); });
    base.push_back(change);
  }
  return base;
}

Children::Children(EventLoop& loop, const Settings& settings)
    : loop_(loop), settings_(settings), exits_(loop.on_signals({SIGCHLD}, [this] { reap(); })) {}

Children::~Children() {
  for (const auto& child : running_) kill(child.first);
  for (const auto& child : running_) TEMP_FAILURE_RETRY(::waitpid(child.first, nullptr, 0));
}

Environment Children::environment_for(const Environment& driver_variables) const {
  Environment environment = overlaid(with_real_drivers(own_environment()), driver_variables);
  environment.push_back(fmt::format("{}=1", worker_variable));
  environment.push_back(fmt::format("{}={}", settings_variable, settings_.text));
  return environment;
}

Children::Child Children::start(std::vector<std::string> arguments, const Environment& driver_variables,
                                int page, OnExit on_exit) {
  auto [ours, theirs] = socket_pair();
  arguments.insert(arguments.begin(), {"lulld", "--log-level", settings_.log_level});
  // By way of /proc, the child is of our own version even after an upgrade has replaced the file.
  const pid_t pid = spawn({.program = "/proc/self/exe",
                           .arguments = std::move(arguments),
                           .environment = environment_for(driver_variables),
                           .descriptors = {-1, -1, STDERR_FILENO, theirs.get(), page}});
  running_[pid] = std::move(on_exit);
  return {pid, std::make_unique<Channel>(loop_, std::move(ours))};
}

void Children::kill(pid_t pid) {
  if (running_.contains(pid)) ::kill(pid, SIGKILL);
}

Subscription Children::leash(pid_t pid) {
  return {nullptr, [this, pid, alive = std::weak_ptr(exits_)](void*) {
            if (!alive.expired()) kill(pid);
          }};
}

void Children::reap() {
  int status = 0;
  for (pid_t pid = 0; (pid = ::waitpid(-1, &status, WNOHANG)) > 0;)
    if (auto child = running_.extract(pid)) child.mapped()(fate_of(status));
}

}  // namespace lull::daemon
