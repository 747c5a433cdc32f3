#include "tests/support/private_daemon.hpp"

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <lull/status.hpp>
#include <thread>

#include "proto/clock.hpp"
#include "proto/descriptor.hpp"
#include "proto/fail.hpp"
#include "proto/rendezvous.hpp"
#include "proto/spawn.hpp"

namespace lull::test {

PrivateDaemon::PrivateDaemon(std::vector<std::string> options, const Environment& variables)
    : former_socket_(named_socket().value_or("")) {
  options.insert(options.begin(),
                 {"lulld", "--socket", socket(), "--log-level", "error", "--idle-exit", "120"});
  if (std::ranges::count(options, "--config") == 0) options.emplace_back("--config=/dev/null");
  // Compiled programs are kept from run to run, in the build tree. The first of a name counts.
  environment_ = variables;
  environment_.push_back("XDG_CACHE_HOME=" + (prefix() / "test-cache").string());
  environment_.push_back("XDG_CONFIG_HOME=" + folder_.path().string());
  for (const std::string& entry : own_environment()) environment_.push_back(entry);
  arguments_ = std::move(options);
  start();
  ::setenv("LULL_SOCKET", socket().c_str(), 1);
}

PrivateDaemon::~PrivateDaemon() {
  end(SIGTERM);
  ::setenv("LULL_SOCKET", former_socket_.c_str(), 1);
}

void PrivateDaemon::end(int signal) {
  if (!pid_) return;
  ::kill(pid_, signal);
  ::waitpid(std::exchange(pid_, 0), nullptr, 0);
}

void PrivateDaemon::start() {
  pid_ = spawn({prefix() / "bin/lulld", arguments_, environment_, {-1, -1, STDERR_FILENO}});
  // One that was killed has left its socket behind.
  const auto listens = [address = socket_address(socket())] {
    const Descriptor probe(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    return ::connect(probe.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
  };
  if (!eventually(listens)) fail(ErrorCode::no_daemon, "lulld did not start");
}

PrivateDaemon& shared_daemon() {
  static PrivateDaemon daemon;
  return daemon;
}

bool eventually(const std::function<bool()>& condition) {
  for (const TimePoint deadline = Clock::now() + 60s; Clock::now() < deadline;
       std::this_thread::sleep_for(2ms))
    if (condition()) return true;
  return false;
}

pid_t worker_of(std::string_view client_name) {
  for (const Status::Client& client : daemon_status().clients)
    if (client.name == client_name && client.worker_pid) return client.worker_pid;
  fail(ErrorCode::internal, "no client '{}' has a worker", client_name);
}

}  // namespace lull::test
