#include "daemon/supervisor/supervisor.hpp"

#include <spdlog/spdlog.h>

#include <csignal>

#include "daemon/supervisor/connection.hpp"
#include "daemon/supervisor/log.hpp"
#include "daemon/supervisor/notifier.hpp"
#include "proto/rendezvous.hpp"
#include "proto/text.hpp"

namespace lull::daemon {
namespace {

constexpr Duration drain_check_interval = 5ms;

class Supervisor {
 public:
  Supervisor(Listener listener, Settings settings, std::function<Settings()> reread)
      : listener_(std::move(listener)),
        settings_(std::move(settings)),
        reread_(std::move(reread)),
        children_(std::in_place, loop_, settings_),
        discovery_(loop_, *children_, settings_),
        workers_(loop_, *children_, discovery_, settings_),
        governor_(loop_, *children_, workers_.commons()),
        services_{loop_,
                  settings_,
                  discovery_,
                  workers_,
                  governor_,
                  [this](wire::Status& status) { describe(status); },
                  [this] { begin_to_stop(); }},
        notifier_(loop_, [this] { return connections_.size(); }) {}

  void run() {
    const Subscription termination =
        loop_.on_signals({SIGTERM, SIGINT}, [this] { is_stopping() ? loop_.stop() : begin_to_stop(); });
    const Subscription hang_up = loop_.on_signals({SIGHUP}, [this] {
      if (!is_stopping()) notifier_.reloading([this] { return reload(); });
    });
    listen();
    count_down_if_idle();
    notifier_.ready();
    loop_.run();

    for (const auto& [id, connection] : connections_)
      if (connection->is_client()) connection->tell(Error(ErrorCode::device_lost, "the daemon was stopped"));
    // Connections close after this, so whoever asked for the stop finds the devices free.
    children_.reset();
  }

 private:
  std::string reload() {
    try {
      Settings fresh = reread_();
      if (fresh.text != settings_.text) workers_.outdate();
      settings_ = std::move(fresh);
    } catch (const std::exception& error) {
      std::string complaint = "the old settings stay: " + printable(error.what());
      spdlog::error("{}", complaint);
      return complaint;
    }
    set_log_level(settings_.log_level);
    spdlog::info("reloaded the settings");
    count_down_if_idle();
    return "";
  }

  bool is_stopping() const { return drain_ends_ != never; }

  void begin_to_stop() {
    if (is_stopping()) return;
    spdlog::info("stopping");
    drain_ends_ = Clock::now() + settings_.drain_time;
    notifier_.stopping(settings_.drain_time);
    accepting_ = nullptr;
    listener_.withdraw();
    for (const auto& [id, connection] : connections_) connection->take_no_more();
    stop_once_drained();
  }

  void stop_once_drained() {
    // A plain job takes several turns of its worker, which must go on until the result is with the client.
    std::set<pid_t> still_needed;
    for (const auto& [id, connection] : connections_)
      if (connection->owes_result()) still_needed.insert(connection->worker());
    if (workers_.drain(still_needed) && still_needed.empty()) return loop_.stop();
    if (Clock::now() >= drain_ends_) {
      spdlog::warn("the time to drain is over; ending the jobs that still run");
      return loop_.stop();
    }
    next_drain_check_ = loop_.after(drain_check_interval, [this] { stop_once_drained(); });
  }

  void listen() {
    accepting_ = loop_.whenever_readable(duplicate(listener_.descriptor()), [this] { accept(); });
  }

  void accept() {
    Descriptor socket = listener_.accept();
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
      return Listener::refuse(socket, refusal);
    }
    const std::uint64_t id = ++last_id_;
    connections_[id] = std::make_shared<Connection>(services_, std::move(socket), id, peer.pid, [this, id] {
      connections_.erase(id);
      note_change();
    });
    note_change();
  }

  void note_change() {
    notifier_.note_change();
    count_down_if_idle();
  }

  void count_down_if_idle() {
    idle_ = nullptr;
    if (settings_.idle_exit && connections_.empty() && !governor_.has_unsaved_rules())
      idle_ = loop_.after(*settings_.idle_exit, [this] { begin_to_stop(); });
  }

  void describe(wire::Status& status) const {
    status.set_pid(::getpid());
    status.set_version(LULL_VERSION);
    workers_.describe(status);
    governor_.describe(status);
    for (const auto& [id, connection] : connections_) {
      if (!connection->is_client()) continue;
      wire::Status::Client& client = *status.add_clients();
      client.set_id(id);
      connection->describe(client);
    }
  }

  Listener listener_;
  Settings settings_;
  const std::function<Settings()> reread_;
  EventLoop loop_;
  std::optional<Children> children_;
  Discovery discovery_;
  WorkerPool workers_;
  Governor governor_;
  const Connection::Services services_;
  Notifier notifier_;
  std::map<std::uint64_t, std::shared_ptr<Connection>> connections_;
  std::uint64_t last_id_ = 0;
  Subscription accepting_;
  Subscription idle_;
  TimePoint drain_ends_ = never;
  Subscription next_drain_check_;
};

}  // namespace

void supervise(Listener listener, Settings settings, std::function<Settings()> reread) {
  Supervisor(std::move(listener), std::move(settings), std::move(reread)).run();
}

}  // namespace lull::daemon
