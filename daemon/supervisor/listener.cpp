#include "daemon/supervisor/listener.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <systemd/sd-daemon.h>

#include <thread>

#include "proto/clock.hpp"
#include "proto/fail.hpp"
#include "proto/framing.hpp"
#include "proto/messages.hpp"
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

Descriptor new_socket() {
  return Descriptor(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
}

// systemd takes no lock for its socket.
bool is_listened_on(const std::filesystem::path& path) {
  const sockaddr_un address = socket_address(path);
  return ::connect(new_socket().get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 ||
         errno == EAGAIN;
}

ino_t inode_of(const std::filesystem::path& path) {
  struct stat status {};
  return ::lstat(path.c_str(), &status) ? 0 : status.st_ino;
}

}  // namespace

std::optional<Listener> Listener::inherit() {
  const int count = ::sd_listen_fds(1);
  if (count <= 0) return std::nullopt;
  if (count > 1 || ::sd_is_socket_unix(SD_LISTEN_FDS_START, SOCK_STREAM, 1, nullptr, 0) <= 0)
    fail(ErrorCode::invalid_argument,
         "the socket unit must have one ListenStream= with a path, and Accept=no");
  Listener listener;
  listener.socket_ = Descriptor(SD_LISTEN_FDS_START);
  sockaddr_un address{};
  socklen_t size = sizeof address - 1;
  if (::fcntl(listener.descriptor(), F_SETFL, O_NONBLOCK) ||
      ::getsockname(listener.descriptor(), reinterpret_cast<sockaddr*>(&address), &size))
    fail_with_errno("take over systemd's socket");
  listener.path_ = address.sun_path;
  return listener;
}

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

  if (is_listened_on(path)) return std::nullopt;
  remove_stale_socket(path);
  remove_stale_socket(draft);
  listener.socket_ = new_socket();
  const int socket = listener.socket_.get();
  if (socket < 0 || ::bind(socket, reinterpret_cast<const sockaddr*>(&address), sizeof address) ||
      ::chmod(draft.c_str(), 0600) || ::listen(socket, SOMAXCONN) || ::rename(draft.c_str(), path.c_str()))
    fail_with_errno(action);
  listener.inode_ = inode_of(path);
  return listener;
}

Descriptor Listener::accept() const {
  return Descriptor(::accept4(descriptor(), nullptr, nullptr, SOCK_CLOEXEC));
}

void Listener::turn_away(const Error& reason) const {
  // Over a whole second, so that clients who keep trying cannot drive the unit into its start limit.
  for (const TimePoint end = Clock::now() + 1s; Clock::now() < end; std::this_thread::sleep_for(20ms))
    while (const Descriptor client = accept()) refuse(client, reason);
}

void Listener::refuse(const Descriptor& client, const Error& reason) {
  send_bytes(client.get(), encode_frame(failure_reply(0, reason)), -1, false);
}

void Listener::withdraw() {
  // A socket unit that was started meanwhile has put its own file there.
  if (inode_ && inode_ == inode_of(path_)) ::unlink(path_.c_str());
  socket_ = {};
  lock_ = {};
}

}  // namespace lull::daemon
