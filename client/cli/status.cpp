#include <fmt/core.h>

#include <lull/status.hpp>

#include "client/cli/devices.hpp"
#include "client/cli/json.hpp"
#include "client/cli/table.hpp"
#include "client/cli/verbs.hpp"
#include "proto/terms.hpp"
#include "proto/text.hpp"

namespace lull::cli {
namespace {

using std::to_string;

void print_section(Table table) {
  if (table.size() == 1) return;
  fmt::print("\n");
  print_table(std::move(table));
}

Table table_of(const std::vector<Status::Worker>& workers) {
  Table table{{"WORKER", "DEVICE", "CLIENTS", "COMPLETED", "FAILED", "LAUNCHES", "GROUP"}};
  for (const Status::Worker& worker : workers)
    table.push_back({to_string(worker.pid), worker.device, to_string(worker.clients),
                     to_string(worker.counts.jobs_completed), to_string(worker.counts.jobs_failed),
                     to_string(worker.counts.launches), worker.group});
  return table;
}

Table table_of(const std::vector<Status::Rule>& rules) {
  Table table{{"RULE FOR", "SAVED", "TERMS"}};
  for (const Status::Rule& rule : rules)
    table.push_back({rule.target, rule.is_saved ? "yes" : "no", to_text(rule.terms)});
  return table;
}

Table table_of(const std::vector<Status::Client>& clients) {
  Table table{{"CLIENT", "PID", "WORKER", "NAME", "TERMS"}};
  for (const Status::Client& client : clients)
    table.push_back({to_string(client.id), to_string(client.pid),
                     client.worker_pid ? to_string(client.worker_pid) : "", client.name,
                     to_text(client.terms) + (client.is_too_hot ? " (too hot)" : "")});
  return table;
}

}  // namespace

void status(Format format) {
  const Status daemon = daemon_status();
  if (format == Format::json) return print_json(daemon);

  fmt::print("lulld {}, pid {}, at {}\n", printable(daemon.version), daemon.pid, printable(daemon.socket));
  fmt::print(
      "jobs completed: {}, failed: {}, launches: {}, fused jobs: {}, chained jobs: {}, worker restarts: "
      "{}\n\n",
      daemon.totals.jobs_completed, daemon.totals.jobs_failed, daemon.totals.launches,
      daemon.totals.fused_jobs, daemon.totals.chained_jobs, daemon.worker_restarts);
  print_devices(daemon.devices);
  print_section(table_of(daemon.workers));
  print_section(table_of(daemon.clients));
  print_section(table_of(daemon.rules));
}

}  // namespace lull::cli
