#include "client/cli/inspect.hpp"

#include <fmt/format.h>

#include "client/cli/json.hpp"
#include "client/cli/source_file.hpp"
#include "proto/fail.hpp"

namespace lull::cli {
namespace {

std::string signature_text(const Signature& signature) {
  std::vector<std::string> parameters;
  parameters.reserve(signature.parameters.size());
  for (const Parameter& each : signature.parameters)
    parameters.push_back(type_text(each) + (each.name.empty() ? "" : " ") + each.name);
  return fmt::format("{}({})", signature.name, fmt::join(parameters, ", "));
}

void print_text(const InspectedKernel& kernel) {
  const Inspection& found = kernel.inspection;
  const auto line = [](const char* name, const std::string& text) {
    fmt::print("  {:<17}{}\n", name, printable(text));
  };
  const auto figure = [&](const char* name, const std::optional<std::uint64_t>& value, const char* unit) {
    line(name, value ? fmt::format("{}{}", *value, unit) : "-");
  };
  const auto verdict = [&](const char* name, const std::string& why_not) {
    line(name, why_not.empty() ? "yes" : "no: " + why_not);
  };
  fmt::print("\n{}\n", printable(signature_text(kernel.signature)));
  figure("registers", found.registers, "");
  figure("spills", found.spill_bytes, " bytes");
  figure("local memory", found.private_bytes, " bytes for each work-item");
  figure("shared memory", found.shared_bytes, " bytes for each work-group");
  line("occupancy", found.occupancy ? fmt::format("{:.0f}%", 100 * *found.occupancy) : "-");
  figure("work-group size", found.suggested_block, "");
  verdict("can be tuned", found.why_not_tuned);
  verdict("can be fused", found.why_not_fused);
}

}  // namespace

std::string type_text(const Parameter& parameter) {
  return parameter.type_name.empty() ? to_string(parameter.type) : parameter.type_name;
}

void inspect(const RunOptions& options, Format format) {
  const Client client = connect({.device = options.device.value_or(""), .name = "lull inspect", .units = 0});
  const Program program = compile_source_file(client, options);
  const std::vector<Kernel> kernels =
      options.kernel.empty() ? program.kernels() : std::vector{program.kernel(options.kernel)};
  if (kernels.empty()) fail(ErrorCode::invalid_argument, "{} has no kernel", printable(options.file));
  InspectReport report{kernels.front().device()};
  for (const Kernel& kernel : kernels) report.kernels.push_back({kernel.signature(), kernel.inspect()});
  if (format == Format::json) return print_json(report);
  fmt::print("on {} ({})\n", report.device.id, printable(report.device.name));
  for (const InspectedKernel& kernel : report.kernels) print_text(kernel);
}

}  // namespace lull::cli
