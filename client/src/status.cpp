#include <lull/status.hpp>

#include "client/src/daemon_link.hpp"
#include "proto/terms.hpp"

namespace lull {
namespace {

JobCounts from_wire(const wire::JobCounts& counts) {
  return {counts.jobs_completed(), counts.jobs_failed(), counts.launches(), counts.fused_jobs(),
          counts.chained_jobs()};
}

}  // namespace

Status daemon_status() {
  detail::DaemonLink daemon({}, false);
  wire::Request request;
  request.mutable_status();
  const wire::Status told = daemon.ask(request).status();

  Status status{.pid = told.pid(),
                .version = told.version(),
                .socket = daemon.path(),
                .devices = detail::from_wire(told.devices()),
                .totals = from_wire(told.totals()),
                .worker_restarts = told.worker_restarts()};
  for (const auto& worker : told.workers())
    status.workers.push_back(
        {worker.pid(), worker.device(), worker.group(), worker.clients(), from_wire(worker.counts())});
  for (const auto& client : told.clients())
    status.clients.push_back({client.id(), client.pid(), client.name(), client.worker_pid(),
                              from_wire(client.terms()), client.is_too_hot()});
  for (const auto& rule : told.rules())
    status.rules.push_back({rule.target(), from_wire(rule.terms()), rule.is_saved()});
  return status;
}

std::size_t set_rule(const std::string& target, const RuleChange& change) {
  wire::Request request;
  wire::Steer& steer = *request.mutable_steer();
  steer.set_target(target);
  *steer.mutable_terms() = to_wire(change.terms);
  steer.set_resets(change.resets);
  steer.set_saves(change.saves);
  return detail::DaemonLink({}, true).ask(request).steered();
}

std::size_t cancel_jobs(const std::string& target) {
  wire::Request request;
  request.mutable_steer()->set_target(target);
  request.mutable_steer()->set_cancels(true);
  return detail::DaemonLink({}, false).ask(request).steered();
}

void stop_daemon() {
  wire::Request request;
  request.mutable_stop();
  detail::DaemonLink().try_ask(request);
}

}  // namespace lull
