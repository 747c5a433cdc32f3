#include "client/bench/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "proto/text.hpp"

namespace lull::bench {
namespace {

// About three digits.
std::string number_text(double value) {
  const double size = std::abs(value);
  if (size >= 999'500) return fmt::format("{:.3g}M", value / 1e6);
  if (size >= 10'000) return fmt::format("{:.3g}k", value / 1e3);
  if (size >= 100) return fmt::format("{:.0f}", value);
  return fmt::format("{:.3g}", size < 0.1 ? std::round(value * 1000) / 1000 : value);
}

template <class Items, class Describe>
std::string joined(const Items& items, std::string_view separator, const Describe& describe) {
  std::string text;
  for (const auto& item : items) text.append(text.empty() ? "" : separator).append(describe(item));
  return text;
}

std::string legend_text(const Figures& figures) {
  return joined(figures.quantities, ", ", [](const Quantity& quantity) {
    const std::string parts = joined(quantity.parts, "/", [](const auto& part) { return part.name; });
    return parts.empty() ? quantity.name : quantity.name + " " + parts;
  });
}

std::string figures_text(const Figures& figures) {
  return figures.side + " " + joined(figures.quantities, " ", [](const Quantity& quantity) {
           return joined(quantity.parts, "/", [](const auto& part) { return number_text(part.value); });
         });
}

std::string target_text(const Target& target, bool judged) {
  std::string figure = fmt::format("{} {}{}", target.name, number_text(target.value), target.unit);
  if (!judged) return figure;
  return fmt::format("{} ({} {}) {}", figure, target.bound == at_most ? "max" : "min",
                     number_text(target.limit), target.met() ? "ok" : "MISS");
}

}  // namespace

Quantity cpu_percent(const Usage& usage) {
  Quantity quantity("cpu_percent", {Quantity::Part{"all", usage.cpu_percent()}});
  if (usage.served) {
    quantity.parts.push_back({"client", usage.percent(usage.client)});
    quantity.parts.push_back({"worker", usage.percent(usage.worker)});
  }
  return quantity;
}

Quantity added_us(const Spread& spread) {
  return {"added_us", {{"p50", in_us(spread.p50)}, {"p90", in_us(spread.p90)}, {"p99", in_us(spread.p99)}}};
}

Figures job_figures(const std::string& side, const Throughput& jobs) {
  return {side, {Quantity("jobs_per_s", jobs.rate()), cpu_percent(jobs.usage)}};
}

Figures byte_figures(const std::string& side, const Throughput& bytes) {
  return {side, {Quantity("GB_per_s", bytes.rate() / 1e9), cpu_percent(bytes.usage)}};
}

std::string heading_text(const Report& report) {
  const DeviceInfo& device = report.device;
  std::string text = printable(fmt::format("{} {}, driver {}", device.id, device.name, device.driver)) + "\n";
  if (!report.judged)
    text += "The baseline is direct OpenCL. Rows whose targets are for another device get no verdicts.\n";
  if (!device.is_gpu) text += "The device is the CPU, so CPU figures include the kernels themselves.\n";
  if (!report.left_out.empty())
    text += fmt::format(
        "Left out, for lack of the device that they need: rows {}. --rows tries them all the same.\n",
        fmt::join(report.left_out, ", "));
  return text;
}

std::string row_text(const RowResult& row) {
  std::string text = fmt::format("{}. {}", row.id, row.title);
  std::string legend = row.findings.cases.empty() ? "" : legend_text(row.findings.cases[0].sides[0]);
  text += legend.empty() ? "\n" : fmt::format(" [{}]\n", legend);
  for (const CaseResult& result : row.findings.cases) {
    if (std::string own = legend_text(result.sides[0]); own != legend)
      text += fmt::format(" [{}]\n", legend = std::move(own));
    text += fmt::format(" {}: {}", result.name, joined(result.sides, " | ", figures_text));
    if (!result.targets.empty())
      text += " | " +
              joined(result.targets, ", ", [&](const Target& one) { return target_text(one, row.judged); });
    text += '\n';
  }
  for (const std::string& note : row.findings.notes) text += fmt::format(" {}\n", printable(note));
  if (!row.error.empty()) text += fmt::format(" FAILED: {}\n", printable_lines(row.error));
  return text;
}

std::string summary_text(const Report& report) {
  std::size_t targets = 0;
  std::size_t met = 0;
  std::vector<std::string> failed;
  for (const RowResult& row : report.rows) {
    if (!row.error.empty()) failed.push_back(row.id);
    if (!row.judged) continue;
    for (const CaseResult& result : row.findings.cases) {
      targets += result.targets.size();
      met += std::ranges::count_if(result.targets, &Target::met);
    }
  }
  const std::string outcome = failed.empty() ? "All results were checked and right."
                                             : fmt::format("Failed rows: {}.", fmt::join(failed, ", "));
  return targets > 0 ? fmt::format("{} {} of {} targets met.\n", outcome, met, targets) : outcome + "\n";
}

}  // namespace lull::bench
