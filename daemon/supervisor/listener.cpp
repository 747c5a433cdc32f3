#include "daemon/supervisor/listener.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "proto/fail.hpp"
#include "proto/rendezvous.hpp"

namespace lull::daemon {
namespace {

// With the lock held, a socket at the path is stale. Anything else there is somebody's file.
void remove_stale_socket(const std::filesystem::path& path) {
  const auto status = std::filesystem::symlink_status(path);
  if (exists(status) && !is_socket(status))
    fail(ErrorCode::invalid_argument, "{} exists and is not a socket", path.string());
  ::unlink(path.c_str());
}

}  // namespace

std::optional<Listener> Listener::claim(const std::filesystem::path& path) {
  const std::string action = "listen on " + path.string();
  Listener listener;
  listener.path_ = std::filesystem::absolute(path);
  const std::string draft = path.string() + "~";
  const sockaddr_un address = socket_address(draft);

  listener.lock_ =
      Descriptor(::open((path.string() + ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600));
  if (!listener.lock_) fail_with_errno(action, ErrorCode::invalid_argument);
  if (::flock(listener.lock_.get(), LOCK_EX | LOCK_NB)) {
    if (errno == EWOULDBLOCK) return std::nullopt;
    fail_with_errno(action);
  }

  remove_stale_socket(path);
  remove_stale_socket(draft);
  listener.socket_ = Descriptor(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  const int socket = listener.socket_.get();
  if (socket < 0 || ::bind(socket, reinterpret_cast<const sockaddr*>(&address), sizeof address) ||
      ::chmod(draft.c_str(), 0600) || ::listen(socket, SOMAXCONN) || ::rename(draft.c_str(), path.c_str()))
    fail_with_errno(action);
  return listener;
}

void Listener::withdraw() {
  ::unlink(path_.c_str());
  lock_ = {};
}

}  // namespace lull::daemon
