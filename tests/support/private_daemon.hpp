#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <vector>

#include "proto/environment.hpp"
#include "tests/support/scratch.hpp"

namespace lull::test {

// A real lulld on a socket of its own, which LULL_SOCKET names for as long as this lives.
class PrivateDaemon {
 public:
  explicit PrivateDaemon(std::vector<std::string> options = {}, const Environment& variables = {});
  ~PrivateDaemon();

  // Returns when it has ended.
  void end(int signal);
  // Another at the same socket.
  void start();

  pid_t pid() const { return pid_; }
  std::filesystem::path socket() const { return folder_.path() / "socket"; }

 private:
  Scratch folder_;
  std::string former_socket_;
  std::vector<std::string> arguments_;
  Environment environment_;
  pid_t pid_ = 0;
};

// The one that tests share unless they harm it.
PrivateDaemon& shared_daemon();

// Waits for something that another process brings about. Gives up, and returns false, after a long while.
bool eventually(const std::function<bool()>& condition);

// The worker that serves the client of this name.
pid_t worker_of(std::string_view client_name);

}  // namespace lull::test
