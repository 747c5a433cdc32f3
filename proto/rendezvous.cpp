#include "proto/rendezvous.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

#include "proto/fail.hpp"

namespace lull {
namespace {

bool is_private_folder(const std::filesystem::path& folder) {
  ::mkdir(folder.c_str(), 0700);
  struct stat status {};
  return ::lstat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == ::geteuid() &&
         (status.st_mode & 0077) == 0;
}

}  // namespace

std::optional<std::filesystem::path> named_socket() {
  const char* name = std::getenv("LULL_SOCKET");
  return name && *name ? std::optional<std::filesystem::path>(name) : std::nullopt;
}

std::filesystem::path default_socket() {
  // Under a batch system or su, the variable may name a folder that is missing or somebody else's.
  if (const char* runtime = std::getenv("XDG_RUNTIME_DIR"); runtime && *runtime == '/') {
    struct stat status {};
    const std::filesystem::path folder = std::filesystem::path(runtime) / "lull";
    if (::stat(runtime, &status) == 0 && status.st_uid == ::geteuid() && is_private_folder(folder))
      return folder / "socket";
  }
  const std::filesystem::path folder = fmt::format("/tmp/lull-{}", ::geteuid());
  if (!is_private_folder(folder))
    fail(ErrorCode::no_daemon,
         "{} cannot be made, or is open to other users; set XDG_RUNTIME_DIR to a folder of your own",
         folder.string());
  return folder / "socket";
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
