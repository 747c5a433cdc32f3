#include "client/src/daemon_link.hpp"

#include <dlfcn.h>
#include <sys/wait.h>

#include <thread>

#include "proto/clock.hpp"
#include "proto/fail.hpp"
#include "proto/framing.hpp"
#include "proto/limits.hpp"
#include "proto/messages.hpp"
#include "proto/rendezvous.hpp"
#include "proto/spawn.hpp"

namespace lull::detail {
namespace {

// For a daemon that another client is starting, or one that is just leaving.
constexpr Duration time_to_appear = 10s;

// The lulld that was installed with this library, or else the one on PATH.
std::filesystem::path daemon_program() {
  Dl_info library{};
  ::dladdr(reinterpret_cast<void*>(&daemon_program), &library);
  std::error_code missing;
  const auto folder = std::filesystem::canonical(library.dli_fname, missing).parent_path();
  const auto beside = std::filesystem::canonical(folder / LULL_LIB_TO_BIN / "lulld", missing);
  return missing ? "lulld" : beside;
}

// Returns when a daemon listens at `socket`, or another process is about to.
void start_daemon(const std::filesystem::path& socket) {
  // For a client that reconnects, the folder may have been swept away or taken since.
  secure_folder_of(socket);
  // Other clients will use this daemon too, and each brings its own choice of devices.
  Environment environment = with_real_drivers(own_environment());
  std::erase_if(environment, [](const std::string& entry) {
    return is_driver_variable(entry) && !entry.starts_with("LD_LIBRARY_PATH=");
  });
  auto [complaints, their_end] = socket_pair();
  const pid_t pid = spawn({.program = daemon_program(),
                           .arguments = {"lulld", "--on-demand", "--socket", socket.string()},
                           .environment = std::move(environment),
                           .descriptors = {-1, -1, their_end.get()}});
  int status = 0;
  TEMP_FAILURE_RETRY(::waitpid(pid, &status, 0));
  if (status == 0) return;
  std::string text(1024, '\0');
  text.resize(std::max<ssize_t>(::recv(complaints.get(), text.data(), text.size(), MSG_DONTWAIT), 0));
  fail(ErrorCode::no_daemon, "cannot start the daemon: {}", text.substr(0, text.find_last_not_of('\n') + 1));
}

DaemonLink::Route route_for(wire::Hello hello, bool may_start) {
  hello.set_protocol_version(protocol_version);
  for (const std::string& entry : with_real_drivers(own_environment()))
    if (is_driver_variable(entry)) hello.add_driver_variables(entry);
  const auto named = named_socket();
  return {named.value_or(""), named.has_value(), may_start && !named, std::move(hello)};
}

}  // namespace

DaemonLink::DaemonLink() : route_(route_for({}, false)) {
  if (!try_connect()) fail_to_connect();
}

DaemonLink::DaemonLink(wire::Hello hello, bool may_start) : route_(route_for(std::move(hello), may_start)) {
  dial(route_.hello.device());
}

void DaemonLink::dial(const std::string& device) {
  wire::Request request;
  *request.mutable_hello() = route_.hello;
  request.mutable_hello()->set_device(device);

  const TimePoint deadline = Clock::now() + time_to_appear;
  for (Duration pause = 0ms;; pause = std::min<Duration>(2 * pause + 1ms, 200ms)) {
    if (try_connect()) {
      if (const auto reply = try_ask(request)) {
        devices_ = from_wire(reply->welcome().devices());
        platforms_ = reply->welcome().devices().platforms();
        most_host_bytes_ = reply->welcome().most_host_bytes();
        route_.path = path_;
        return;
      }
      errno = ECONNRESET;
    }
    if (!route_.may_start || Clock::now() > deadline) fail_to_connect();
    std::this_thread::sleep_for(pause);
    if (path_.parent_path() != service_folder) start_daemon(path_);
  }
}

void DaemonLink::replace_socket(Descriptor socket) {
  const std::scoped_lock lock(replacing_);
  if (has_hung_up_ && socket) fail(ErrorCode::device_lost, "the connection has closed");
  socket_ = std::move(socket);
}

bool DaemonLink::try_connect() {
  if (!route_.path.empty()) return try_connect_to(route_.path);
  if (const auto service = service_socket(); service && try_connect_to(*service)) return true;
  return try_connect_to(default_socket());
}

bool DaemonLink::try_connect_to(const std::filesystem::path& path) {
  path_ = path;
  const sockaddr_un address = socket_address(path_);
  Descriptor socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (!socket) fail_with_errno("make a socket");
  replace_socket(std::move(socket));
  if (TEMP_FAILURE_RETRY(
          ::connect(socket_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address)))
    return false;
  const uid_t owner = peer_of(socket_.get()).uid;
  const bool is_root_visiting = ::geteuid() == 0 && route_.is_named;
  if (owner != ::geteuid() && owner != 0 && !is_root_visiting)
    fail(ErrorCode::no_daemon, "the daemon at {} belongs to another user ({})", path_.string(), owner);
  return true;
}

void DaemonLink::fail_to_connect() const {
  const std::string cause = std::generic_category().message(errno);
  fail(ErrorCode::no_daemon, "no daemon is running at {} ({}){}", path_.string(), cause,
       route_.is_named ? "; start lulld there, or unset LULL_SOCKET to have one started" : "");
}

std::optional<wire::Reply> DaemonLink::read(Descriptor* descriptor) {
  wire::Reply reply;
  Descriptor passed;
  if (FrameReader().read(socket_.get(), true, reply, passed) != FrameReader::Outcome::frame)
    return std::nullopt;
  if (reply.has_failure()) throw lull::from_wire(reply.failure());
  if (descriptor) *descriptor = std::move(passed);
  return reply;
}

std::optional<wire::Reply> DaemonLink::try_ask(const wire::Request& request, Descriptor* descriptor) {
  // A daemon that has hung up may still have left its reason.
  send_frame(socket_.get(), request);
  return read(descriptor);
}

wire::Reply DaemonLink::ask(const wire::Request& request, Descriptor* descriptor) {
  auto reply = try_ask(request, descriptor);
  if (!reply) fail(ErrorCode::no_daemon, "the daemon at {} has ended", path_.string());
  return std::move(*reply);
}

Error DaemonLink::reason_for_loss() {
  const timeval patience{.tv_sec = 10};
  ::setsockopt(socket_.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  try {
    read(nullptr);
  } catch (const Error& reason) {
    return reason;
  }
  return {ErrorCode::device_lost, "the daemon died, and its worker with it"};
}

void DaemonLink::hang_up() {
  const std::scoped_lock lock(replacing_);
  has_hung_up_ = true;
  ::shutdown(socket_.get(), SHUT_RDWR);
}

DeviceInfo from_wire(const wire::Device& device) {
  return {device.id(),     device.name(),         device.driver(),        device.uuid(),
          device.is_gpu(), device.memory_bytes(), device.compute_units(), device.is_failing()};
}

Devices from_wire(const wire::Devices& devices) {
  Devices result{.problems = {devices.problems().begin(), devices.problems().end()}};
  for (const wire::Device& device : devices.found()) result.found.push_back(from_wire(device));
  return result;
}

}  // namespace lull::detail
