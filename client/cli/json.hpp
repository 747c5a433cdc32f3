// What --json prints. Scripts rely on these fields: add to them, and rename none.
#pragma once

#include <lull/status.hpp>

#include "client/cli/inspect.hpp"
#include "client/cli/run_report.hpp"

namespace lull::cli {

void print_json(const Devices& devices);
void print_json(const Status& status);
void print_json(const InspectReport& report);
void print_json(const RunReport& report);

}  // namespace lull::cli
