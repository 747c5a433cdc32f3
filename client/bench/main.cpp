// lull-bench times lull and the vendor's driver on the same work, in one run on one device.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <map>

#include "client/bench/private_daemon.hpp"
#include "client/bench/rows/rows.hpp"
#include "proto/fail.hpp"

namespace lull::bench {
namespace {

void print(std::FILE* stream, const std::string& text) {
  std::fputs(text.c_str(), stream);
  std::fflush(stream);
}

// Empty if there is none.
const std::string& device_for(const Row& row, const Setup& setup) {
  if (row.device == Row::Device::cpu) return setup.cpu;
  return row.device == Row::Device::chosen ? setup.chosen.id : setup.chosen_under_opencl;
}

bool is_judged(const Row& row, const Setup& setup) {
  if (row.device == Row::Device::cpu) return true;
  return row.device == Row::Device::chosen ? setup.is_cuda() : setup.chosen.is_gpu;
}

// The chosen device's setup, and those of other devices from when a row first needs them.
class Setups {
 public:
  explicit Setups(const Settings& settings) : chosen(settings) {}

  const Setup& enter(const Row& row) {
    Settings settings = static_cast<const Settings&>(chosen);
    settings.device = device_for(row, chosen);
    if (settings.device.empty()) fail(ErrorCode::no_device, "OpenCL does not offer this row's device");
    const Setup& setup = settings.device == chosen.chosen.id
                             ? chosen
                             : others_.try_emplace(settings.device, settings).first->second;
    setup.enter();
    return setup;
  }

  const Setup chosen;

 private:
  std::map<std::string, Setup> others_;
};

RowResult run_row(const Row& row, Setups& setups) {
  RowResult result{row.id, row.title, is_judged(row, setups.chosen)};
  const Setup* setup = nullptr;
  try {
    setup = &setups.enter(row);
    result.findings = row.measure(*setup);
    if (setup != &setups.chosen)
      result.findings.notes.push_back(fmt::format("On {} {}.", setup->chosen.id, setup->chosen.name));
  } catch (const std::exception& error) {
    result.error = error.what();
    if (const std::string log = setup ? PrivateDaemon::last_words(*setup) : ""; !log.empty())
      result.error += "\n lulld's log ends: " + log;
  }
  return result;
}

// Returns the exit status. A missed target is a finding, not a failure.
int run(const Settings& settings, const std::vector<std::string>& named_rows, bool json) {
  defer_signals();
  Setups setups(settings);
  const Setup& setup = setups.chosen;
  Report report{setup.chosen, setup.is_cuda()};
  std::vector<Row> rows;
  for (const Row& row : all_rows) {
    const bool lacks_device =
        row.runs == Row::Runs::on_cuda ? !setup.is_cuda() : device_for(row, setup).empty();
    if (named_rows.empty() && lacks_device)
      report.left_out.emplace_back(row.id);
    else if (named_rows.empty() ? row.runs != Row::Runs::if_named
                                : std::ranges::count(named_rows, row.id) > 0)
      rows.push_back(row);
  }

  std::FILE* table = json ? stderr : stdout;
  print(table, heading_text(report));
  for (const Row& row : rows) {
    print(table, row_text(report.rows.emplace_back(run_row(row, setups))));
    if (interrupted()) return 1;
  }
  print(table, summary_text(report));
  if (json) print(stdout, to_json(report));
  return std::ranges::all_of(report.rows, [](const RowResult& row) { return row.error.empty(); }) ? 0 : 1;
}

int parse_and_run(int argc, char** argv) {
  Settings settings;
  std::vector<std::string> rows;
  double seconds = settings.case_time.count();
  double timeout = 0;
  bool json = false;
  std::vector<std::string> ids;
  std::string footer = "Rows:";
  for (const Row& row : all_rows) {
    ids.emplace_back(row.id);
    footer +=
        "\n  " + ids.back() + ". " + row.title + (row.runs == Row::Runs::if_named ? " (only if named)" : "");
  }

  CLI::App app("Times lull and the vendor's driver on the same work, and checks the results of both.",
               "lull bench");
  app.footer(footer);
  app.add_option("--device", settings.device, "auto, gpu, cpu, cuda, opencl, or an id such as opencl:0")
      ->envname("LULL_DEVICE");
  app.add_option("--rows", rows, "Only these rows, such as 1,3,7")->delimiter(',')->check(CLI::IsMember(ids));
  app.add_option("--seconds", seconds, "About how long each case is measured")
      ->capture_default_str()
      ->check(CLI::Range(0.001, 60.0));
  app.add_option("--timeout", timeout, "Seconds after which one side of a row is given up")
      ->check(CLI::Range(0.001, 1e6));
  app.add_flag("--json", json, "Print JSON at the end, and the table to stderr meanwhile");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  settings.case_time = Seconds(seconds);
  settings.patience = Seconds(timeout > 0 ? timeout : 20 + 40 * seconds);
  return run(settings, rows, json);
}

}  // namespace
}  // namespace lull::bench

int main(int argc, char** argv) {
  try {
    return lull::bench::parse_and_run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "lull bench: %s\n", error.what());
    return 1;
  }
}
