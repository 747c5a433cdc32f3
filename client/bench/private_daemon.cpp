#include "client/bench/private_daemon.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "proto/fail.hpp"
#include "proto/files.hpp"

namespace lull::bench {
namespace {

std::filesystem::path log_file(const Setup& setup) { return setup.scratch / "lulld.log"; }

Process start(const Setup& setup, std::optional<std::chrono::seconds> keep_warm) {
  const std::string program = installed_file("lulld");
  const std::string socket = PrivateDaemon::socket(setup);
  const std::string warm_seconds = keep_warm ? std::to_string(keep_warm->count()) : "";
  std::filesystem::remove(socket);  // a daemon that had to be killed has left it
  return Process::fork([&] {
    const int log = ::open(log_file(setup).c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    ::dup2(log, STDOUT_FILENO);
    ::dup2(log, STDERR_FILENO);
    ::execl(program.c_str(), program.c_str(), "--config=/dev/null", "--socket", socket.c_str(),
            keep_warm ? "--keep-warm" : nullptr, warm_seconds.c_str(), nullptr);
    std::perror(program.c_str());
    return 127;
  });
}

}  // namespace

PrivateDaemon::PrivateDaemon(const Setup& setup, std::optional<std::chrono::seconds> keep_warm)
    : process_(start(setup, keep_warm)) {
  const auto settled = [&] { return process_.ended() || std::filesystem::exists(socket(setup)); };
  if (!wait_until(setup.patience, settled, std::chrono::milliseconds(2)) || process_.ended())
    fail(ErrorCode::no_daemon, "lulld did not start: {}", last_words(setup));
}

PrivateDaemon::~PrivateDaemon() { process_.end_with(SIGTERM, Seconds(10)); }

std::string PrivateDaemon::last_words(const Setup& setup) {
  constexpr std::size_t most = 300;
  std::string log = read_file(log_file(setup), SIZE_MAX);
  log.erase(log.find_last_not_of('\n') + 1);
  return log.size() > most ? "..." + log.substr(log.size() - most) : log;
}

}  // namespace lull::bench
