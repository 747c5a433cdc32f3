#include <cctype>
#include <nlohmann/json.hpp>

#include "client/bench/report.hpp"

namespace lull::bench {
namespace {

using Json = nlohmann::ordered_json;

Json id_json(const std::string& id) { return std::isdigit(id.at(0)) ? Json(std::stoi(id)) : Json(id); }

Json case_json(const CaseResult& result, bool judged) {
  Json sides = Json::object();
  for (const Figures& figures : result.sides)
    for (const Quantity& quantity : figures.quantities)
      for (const Quantity::Part& part : quantity.parts) {
        Json& place = sides[figures.side][quantity.name];
        (part.name.empty() ? place : place[part.name]) = part.value;
      }
  Json targets = Json::array();
  for (const Target& target : result.targets)
    targets.push_back({{"name", target.name},
                       {"value", target.value},
                       {"unit", target.unit},
                       {target.bound == at_most ? "at_most" : "at_least", target.limit},
                       {"met", judged ? Json(target.met()) : Json()}});
  return {{"name", result.name}, {"sides", sides}, {"targets", targets}};
}

Json row_json(const RowResult& row) {
  Json cases = Json::array();
  for (const CaseResult& result : row.findings.cases) cases.push_back(case_json(result, row.judged));
  return {{"row", id_json(row.id)},       {"title", row.title},
          {"checked", row.error.empty()}, {"error", row.error.empty() ? Json() : Json(row.error)},
          {"notes", row.findings.notes},  {"cases", cases}};
}

}  // namespace

std::string to_json(const Report& report) {
  Json rows = Json::array();
  for (const RowResult& row : report.rows) rows.push_back(row_json(row));
  Json left_out = Json::array();
  for (const std::string& id : report.left_out) left_out.push_back(id_json(id));
  const DeviceInfo& device = report.device;
  const Json whole = {{"version", LULL_VERSION},
                      {"device", {{"id", device.id}, {"name", device.name}, {"driver", device.driver}}},
                      {"judged", report.judged},
                      {"left_out", left_out},
                      {"rows", rows}};
  return whole.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace lull::bench
