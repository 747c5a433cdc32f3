#include "client/bench/process.hpp"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>

#include "proto/descriptor.hpp"
#include "proto/fail.hpp"
#include "proto/files.hpp"
#include "proto/spawn.hpp"

namespace lull::bench {
namespace {

bool was_interrupted = false;

const sigset_t deferred = [] {
  sigset_t set;
  ::sigemptyset(&set);
  for (const int signal : {SIGCHLD, SIGHUP, SIGINT, SIGPIPE, SIGTERM}) ::sigaddset(&set, signal);
  return set;
}();

// Unlike a pipe it never fills, and reading it does not wait for a daemon that has inherited it.
Descriptor memory_file(std::string_view content) {
  Descriptor file(::memfd_create("lull-bench", MFD_CLOEXEC));
  if (!file || ::pwrite(file.get(), content.data(), content.size(), 0) < 0) fail_with_errno("make a file");
  return file;
}

Environment environment_with(const Variables& variables) {
  Environment entries = own_environment();
  for (const auto& [name, value] : variables) {
    const std::string start = name + "=";
    std::erase_if(entries, [&](const std::string& entry) { return entry.starts_with(start); });
    entries.push_back(start + value);
  }
  return entries;
}

}  // namespace

void set_variables(const Variables& variables) {
  for (const auto& [name, value] : variables) ::setenv(name.c_str(), value.c_str(), 1);
}

void defer_signals() {
  std::signal(SIGCHLD, SIG_DFL);  // if it was ignored, no exit status would be kept
  ::sigprocmask(SIG_BLOCK, &deferred, nullptr);
}

bool interrupted() { return was_interrupted; }

bool wait_until(Seconds patience, const std::function<bool()>& done, Seconds step) {
  const auto start = Clock::now();
  const std::int64_t step_ns = std::chrono::duration_cast<std::chrono::nanoseconds>(step).count();
  const timespec nap{step_ns / 1'000'000'000, step_ns % 1'000'000'000};
  while (!done()) {
    if (since(start) > patience) return false;
    const int signal = ::sigtimedwait(&deferred, nullptr, &nap);
    if (signal > 0 && signal != SIGCHLD) was_interrupted = true;
  }
  return true;
}

Process Process::fork(const std::function<int()>& body) {
  const pid_t pid = ::fork();
  if (pid < 0) fail_with_errno("start a process");
  if (pid > 0) return Process(pid);
  ::prctl(PR_SET_PDEATHSIG, SIGTERM);
  ::sigprocmask(SIG_UNBLOCK, &deferred, nullptr);
  ::dup2(STDERR_FILENO, STDOUT_FILENO);  // a driver's chatter must not get into the report
  ::_exit(body());
}

Process::~Process() {
  if (pid_ != 0) end_with(SIGKILL, Seconds(5));
}

bool Process::ended() {
  if (int status = 0; !status_ && ::waitpid(pid_, &status, WNOHANG) == pid_) status_ = status;
  return status_.has_value();
}

std::string Process::how_it_ended() const {
  const int status = status_.value_or(0);
  return WIFSIGNALED(status) ? ::strsignal(WTERMSIG(status))
                             : fmt::format("exit status {}", WEXITSTATUS(status));
}

bool Process::end_with(int signal, Seconds patience) {
  if (!ended()) ::kill(pid_, signal);
  return wait_until(patience, [&] { return ended(); });
}

Output run_program(const Command& command, Seconds patience) {
  const Descriptor input = memory_file(command.input);
  const Descriptor output = memory_file("");
  const std::string& program = command.words.at(0);
  const Launchable launchable{
      program, command.words, environment_with(command.variables), {input.get(), output.get(), output.get()}};

  const auto spawned = Clock::now();
  Process process(spawn(launchable));
  if (!wait_until(patience, [&] { return process.ended(); }))
    fail(ErrorCode::internal, "{} did not end within {} s", program, patience.count());
  std::string text = read_file(fmt::format("/proc/self/fd/{}", output.get()), 1 << 20);
  text.erase(text.find_last_not_of('\n') + 1);
  if (process.failed()) fail(ErrorCode::internal, "{}: {}: {}", program, process.how_it_ended(), text);
  return {spawned, text};
}

}  // namespace lull::bench
