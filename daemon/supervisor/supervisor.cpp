#include "daemon/supervisor/supervisor.hpp"

#include <spdlog/spdlog.h>

#include <csignal>

#include "daemon/supervisor/connection.hpp"
#include "proto/messages.hpp"
#include "proto/rendezvous.hpp"

namespace lull::daemon {
namespace {

class Supervisor {
 public:
  Supervisor(Listener listener, const Settings& settings)
      : listener_(std::move(listener)),
        settings_(settings),
        children_(std::in_place, loop_, settings_),
        discovery_(loop_, *children_, settings_),
        workers_(loop_, *children_, settings_),
        services_{loop_,
                  settings_,
                  discovery_,
                  workers_,
                  [this](wire::Status& status) { describe(status); },
                  [this] { loop_.stop(); }} {}

  void run() {
    const Subscription termination = loop_.on_signals({SIGTERM, SIGINT}, [this] { loop_.stop(); });
    listen();
    count_down_if_idle();
    loop_.run();

    spdlog::info("stopping");
    listener_.withdraw();
    for (const auto& [id, connection] : connections_)
      if (connection->is_client()) connection->tell(Error(ErrorCode::device_lost, "the daemon was stopped"));
    // Connections close after this, so whoever asked for the stop finds the devices free.
    children_.reset();
  }

 private:
  void listen() {
    accepting_ = loop_.whenever_readable(duplicate(listener_.descriptor()), [this] { accept(); });
  }

  void accept() {
    Descriptor socket(::accept4(listener_.descriptor(), nullptr, nullptr, SOCK_CLOEXEC));
    if (!socket) {
      if (errno != EMFILE && errno != ENFILE) return;
      // The socket stays readable, so trying again at once would spin.
      spdlog::warn("cannot accept a client: too many open files");
      accepting_ = loop_.after(100ms, [this] { listen(); });
      return;
    }
    const ucred peer = peer_of(socket.get());
    if (peer.uid != ::geteuid() && peer.uid != 0) {
      const Error refusal(ErrorCode::no_daemon, fmt::format("this daemon serves only user {}", ::geteuid()));
      send_bytes(socket.get(), encode_frame(failure_reply(0, refusal)), -1, false);
      return;
    }
    const std::uint64_t id = ++last_id_;
    connections_[id] = std::make_shared<Connection>(services_, std::move(socket), peer.pid, [this, id] {
      connections_.erase(id);
      count_down_if_idle();
    });
    idle_ = nullptr;
  }

  void count_down_if_idle() {
    if (settings_.idle_exit && connections_.empty())
      idle_ = loop_.after(*settings_.idle_exit, [this] { loop_.stop(); });
  }

  void describe(wire::Status& status) const {
    status.set_pid(::getpid());
    status.set_version(LULL_VERSION);
    workers_.describe(status);
    for (const auto& [id, connection] : connections_) {
      if (!connection->is_client()) continue;
      wire::Status::Client& client = *status.add_clients();
      client.set_id(id);
      connection->describe(client);
    }
  }

  Listener listener_;
  const Settings settings_;
  EventLoop loop_;
  std::optional<Children> children_;
  Discovery discovery_;
  WorkerPool workers_;
  const Connection::Services services_;
  std::map<std::uint64_t, std::shared_ptr<Connection>> connections_;
  std::uint64_t last_id_ = 0;
  Subscription accepting_;
  Subscription idle_;
};

}  // namespace

void supervise(Listener listener, const Settings& settings) {
  Supervisor(std::move(listener), settings).run();
}

}  // namespace lull::daemon
