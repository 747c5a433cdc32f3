#include "tests/groups/member.hpp"

#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <csignal>

#include "proto/fail.hpp"
#include "proto/spawn.hpp"
#include "tests/support/scratch.hpp"

namespace lull::test {

Member::Member(const std::string& device, const std::string& group, const std::string& name, Task task) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    fail_with_errno("make a socket pair");
  line_ = Descriptor(ends[0]);
  {
    const Descriptor theirs(ends[1]);
    pid_ = spawn({prefix() / "bin/group_member",
                  {"group_member", device, group, name, prefix() / "share/lull/kernels",
                   task == Task::stream ? "stream" : "dawdle"},
                  own_environment(),
                  {theirs.get(), theirs.get(), STDERR_FILENO}});
  }
  if (char ready = 0; ::read(line_.get(), &ready, 1) == 1) return;
  kill();
  fail(ErrorCode::internal, "'{}' ended before it was ready", name);
}

void Member::go_on() const {
  if (::send(line_.get(), "\n", 1, MSG_NOSIGNAL) != 1) fail_with_errno("tell a member to go on");
}

void Member::stop() const {
  ::kill(pid_, SIGSTOP);
  siginfo_t event{};
  ::waitid(P_PID, pid_, &event, WSTOPPED | WEXITED | WNOWAIT);
  if (event.si_code != CLD_STOPPED) fail(ErrorCode::internal, "a member ended by itself");
}

void Member::resume() const { ::kill(pid_, SIGCONT); }

void Member::kill() {
  if (!pid_) return;
  ::kill(pid_, SIGKILL);
  ::waitpid(std::exchange(pid_, 0), nullptr, 0);
}

bool Member::dismiss() {
  line_ = {};
  int status = -1;
  ::waitpid(std::exchange(pid_, 0), &status, 0);
  return status == 0;
}

}  // namespace lull::test
