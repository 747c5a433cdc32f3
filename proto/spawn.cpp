#include "proto/spawn.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>

#include "proto/fail.hpp"

namespace lull {
namespace {

std::vector<char*> pointers_to(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& each : strings) pointers.push_back(const_cast<char*>(each.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

pid_t spawn(const Launchable& process) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  // /dev/null comes last, because a descriptor to pass on may have the number that it is to take.
  const int count = int(process.descriptors.size());
  for (int number = 0; number < count; ++number)
    if (const int source = process.descriptors[number]; source >= 0)
      posix_spawn_file_actions_adddup2(&actions, source, number);
  for (int number = 0; number < count; ++number)
    if (process.descriptors[number] < 0)
      posix_spawn_file_actions_addopen(&actions, number, "/dev/null", O_RDWR, 0);
  posix_spawn_file_actions_addclosefrom_np(&actions, count);
  posix_spawn_file_actions_addchdir_np(&actions, "/");

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  pid_t pid = 0;
  const int status =
      ::posix_spawnp(&pid, process.program.c_str(), &actions, &attributes,
                     pointers_to(process.arguments).data(), pointers_to(process.environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  errno = status;
  if (status) fail_with_errno("start " + process.program.string(), ErrorCode::no_daemon);
  return pid;
}

Descriptor follow_process(pid_t process) { return Descriptor(int(::syscall(SYS_pidfd_open, process, 0))); }

}  // namespace lull
