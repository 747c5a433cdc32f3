#include "client/cli/json.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "client/cli/devices.hpp"
#include "proto/terms.hpp"

namespace lull::cli {
namespace {

using Json = nlohmann::ordered_json;

// Only ASCII, so that no name can steer a terminal. Bytes that are not UTF-8 become U+FFFD.
void print(const Json& json) { fmt::print("{}\n", json.dump(2, ' ', true, Json::error_handler_t::replace)); }

Json json_of(const DeviceInfo& device) {
  return {{"id", device.id},
          {"name", device.name},
          {"state", state_of(device)},
          {"kind", device.is_gpu ? "gpu" : "cpu"},
          {"driver", device.driver},
          {"uuid", device.uuid},
          {"memory_bytes", device.memory_bytes},
          {"compute_units", device.compute_units}};
}

Json json_of(const JobCounts& counts) {
  return {{"jobs_completed", counts.jobs_completed},
          {"jobs_failed", counts.jobs_failed},
          {"launches", counts.launches},
          {"fused_jobs", counts.fused_jobs},
          {"chained_jobs", counts.chained_jobs}};
}

Json json_of(const Status::Worker& worker) {
  Json json{
      {"pid", worker.pid}, {"device", worker.device}, {"group", worker.group}, {"clients", worker.clients}};
  json.update(json_of(worker.counts));
  return json;
}

Json json_of(const Terms& terms) {
  return {{"priority", terms.priority ? Json(name_of(*terms.priority)) : Json()},
          {"limit", terms.limit ? Json(*terms.limit) : Json()},
          {"max_temp", terms.max_temp ? Json(*terms.max_temp) : Json()},
          {"delay_seconds", terms.delay ? Json(std::chrono::duration<double>(*terms.delay).count()) : Json()},
          {"paused", terms.is_paused.value_or(false)}};
}

Json json_of(const Status::Rule& rule) {
  Json json{{"target", rule.target}, {"saved", rule.is_saved}};
  json.update(json_of(rule.terms));
  return json;
}

Json json_of(const Status::Client& client) {
  Json json{{"id", client.id}, {"pid", client.pid}, {"name", client.name}, {"worker_pid", client.worker_pid}};
  json.update(json_of(client.terms));
  json["too_hot"] = client.is_too_hot;
  return json;
}

Json json_of(const InspectedKernel& kernel) {
  const auto or_null = [](const auto& figure) { return figure ? Json(*figure) : Json(); };
  const auto reason = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  Json parameters = Json::array();
  for (const Parameter& each : kernel.signature.parameters)
    parameters.push_back({{"name", each.name}, {"type", type_text(each)}});
  const Inspection& found = kernel.inspection;
  return {{"name", kernel.signature.name},
          {"parameters", parameters},
          {"registers", or_null(found.registers)},
          {"spill_bytes", or_null(found.spill_bytes)},
          {"local_bytes", or_null(found.private_bytes)},
          {"shared_bytes", or_null(found.shared_bytes)},
          {"occupancy", or_null(found.occupancy)},
          {"suggested_block", found.suggested_block},
          {"can_be_tuned", found.why_not_tuned.empty()},
          {"why_not_tuned", reason(found.why_not_tuned)},
          {"can_be_fused", found.why_not_fused.empty()},
          {"why_not_fused", reason(found.why_not_fused)}};
}

template <class Item>
Json json_of(const std::vector<Item>& items) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(json_of(item));
  return list;
}

}  // namespace

void print_json(const Devices& devices) {
  print({{"devices", json_of(devices.found)}, {"problems", devices.problems}});
}

void print_json(const Status& status) {
  Json totals = json_of(status.totals);
  totals["worker_restarts"] = status.worker_restarts;
  print({{"pid", status.pid},
         {"version", status.version},
         {"socket", status.socket},
         {"devices", json_of(status.devices.found)},
         {"problems", status.devices.problems},
         {"workers", json_of(status.workers)},
         {"clients", json_of(status.clients)},
         {"rules", json_of(status.rules)},
         {"totals", totals}});
}

void print_json(const InspectReport& report) {
  print({{"device", json_of(report.device)}, {"kernels", json_of(report.kernels)}});
}

void print_json(const RunReport& report) {
  print({{"kernel", report.kernel},
         {"device", json_of(report.device)},
         {"runs", report.runs},
         {"seconds", report.time.count()},
         {"kernel_seconds", report.kernel_time ? Json(report.kernel_time->count()) : Json()},
         {"outputs", report.outputs}});
}

}  // namespace lull::cli
