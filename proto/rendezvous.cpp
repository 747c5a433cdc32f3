#include "proto/rendezvous.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <vector>

#include "proto/batch_job.hpp"
#include "proto/fail.hpp"

namespace lull {
namespace {

namespace fs = std::filesystem;

// The daemon binds its socket under a draft name.
constexpr std::size_t longest_folder = sizeof(sockaddr_un::sun_path) - sizeof "/socket~";

std::string last_error() { return std::generic_category().message(errno); }

// Makes the folder. Returns why it will not do, or nothing.
std::optional<std::string> flaw_of(const fs::path& folder) {
  struct stat status {};
  if (folder.native().size() > longest_folder) return "the path is too long for a socket";
  if (::stat(folder.parent_path().c_str(), &status)) return last_error();
  const bool is_shared = (status.st_mode & (S_IWGRP | S_IWOTH)) && !(status.st_mode & S_ISVTX);
  if (is_shared || (status.st_uid != ::geteuid() && status.st_uid != 0))
    return "another user could replace it";
  if ((::mkdir(folder.c_str(), 0700) && errno != EEXIST) || ::lstat(folder.c_str(), &status))
    return last_error();
  if (!S_ISDIR(status.st_mode)) return "it is a link or a file";
  if (status.st_uid != ::geteuid()) return "it belongs to another user";
  if (status.st_mode & 0077) return "it is open to other users";
  if (::faccessat(AT_FDCWD, folder.c_str(), W_OK | X_OK, AT_EACCESS)) return last_error();
  return std::nullopt;
}

// Cron and su leave XDG_RUNTIME_DIR out, batch systems may leave a wrong one, and services may have a
// read-only /tmp.
std::vector<fs::path> folders_to_try() {
  std::vector<fs::path> folders;
  if (const char* runtime = std::getenv("XDG_RUNTIME_DIR"); runtime && *runtime == '/')
    folders.push_back(fs::path(runtime) / "lull");
  for (const char* pattern : {"/run/user/{}/lull", "/tmp/lull-{}", "/dev/shm/lull-{}"})
    folders.emplace_back(fmt::format(fmt::runtime(pattern), ::geteuid()));
  return folders;
}

}  // namespace

std::optional<fs::path> named_socket() {
  const char* name = std::getenv("LULL_SOCKET");
  return name && *name ? std::optional<fs::path>(name) : std::nullopt;
}

std::optional<fs::path> service_socket() {
  // Whoever has chosen another runtime folder wants a daemon apart.
  const char* runtime = std::getenv("XDG_RUNTIME_DIR");
  if ((runtime && *runtime && !std::string_view(runtime).starts_with("/run/user/")) || batch_job())
    return std::nullopt;
  std::error_code absent;
  for (fs::directory_iterator file(service_folder, absent); file != end(file); file.increment(absent)) {
    struct stat status {};
    if (file->path().extension() == ".socket" && ::lstat(file->path().c_str(), &status) == 0 &&
        S_ISSOCK(status.st_mode) && status.st_uid == ::geteuid())
      return file->path();
  }
  return std::nullopt;
}

fs::path default_socket() {
  const std::optional<std::string> job = batch_job();
  std::string flaws;
  for (fs::path folder : folders_to_try()) {
    std::optional<std::string> flaw = flaw_of(folder);
    if (!flaw && job) flaw = flaw_of(folder /= *job);
    if (!flaw) return folder / "socket";
    flaws += fmt::format("\n  {}: {}", folder.string(), *flaw);
  }
  fail(ErrorCode::no_daemon,
       "there is no private place for the daemon's socket; set XDG_RUNTIME_DIR to a folder of your own{}",
       flaws);
}

void secure_folder_of(const fs::path& socket) {
  if (const auto flaw = flaw_of(socket.parent_path()))
    fail(ErrorCode::no_daemon, "cannot start the daemon in {}: {}", socket.parent_path().string(), *flaw);
}

sockaddr_un socket_address(const std::filesystem::path& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.native().size() >= sizeof address.sun_path)
    fail(ErrorCode::invalid_argument, "the socket's path is longer than {} bytes: {}",
         sizeof address.sun_path - 1, path.string());
  path.native().copy(address.sun_path, sizeof address.sun_path);
  return address;
}

ucred peer_of(int socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  if (::getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size))
    fail_with_errno("identify the socket's peer");
  return peer;
}

}  // namespace lull
