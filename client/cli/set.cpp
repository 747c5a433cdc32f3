#include <fmt/core.h>

#include "client/cli/verbs.hpp"
#include "proto/fail.hpp"
#include "proto/text.hpp"

namespace lull::cli {
namespace {

std::string clients(std::size_t count) { return fmt::format("{} client{}", count, count == 1 ? "" : "s"); }

}  // namespace

void set(const std::string& target, const RuleChange& change) {
  if (change.terms == Terms() && !change.resets && !change.saves)
    fail(ErrorCode::invalid_argument, "there is nothing to set; see `lull set --help`");
  const std::size_t count = set_rule(target, change);
  const char* deed = !change.terms.is_paused ? "set" : *change.terms.is_paused ? "paused" : "resumed";
  fmt::print("{}{} {}, which has {} now\n", deed, change.saves ? " and saved" : "", printable(target),
             clients(count));
}

void cancel(const std::string& target) {
  fmt::print("cancelled the jobs of {}\n", clients(cancel_jobs(target)));
}

}  // namespace lull::cli
