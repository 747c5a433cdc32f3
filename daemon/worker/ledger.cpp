#include "daemon/worker/ledger.hpp"

#include "proto/fail.hpp"
#include "proto/text.hpp"

namespace lull::daemon {

void Ledger::enter(RegionId region, Kind kind, std::uint64_t bytes, const std::function<void()>& make) {
  strike(region);
  const auto account = std::size_t(kind);
  if (const std::scoped_lock lock(mutex_); bytes > limits_[account] - totals_[account]) {
    const std::string_view name = kind == Kind::pinned ? "pinned" : "device";
    fail(ErrorCode::out_of_memory,
         "out of {} memory: {} wanted, with {} in use of the {} that a client may have; free some, or raise "
         "limits.{}_mib in the daemon's settings",
         name, format_bytes(bytes), format_bytes(totals_[account]), format_bytes(limits_[account]), name);
  } else {
    totals_[account] += bytes;
    entries_.insert({region, {account, bytes}});
  }
  try {
    make();
  } catch (...) {
    strike(region);
    throw;
  }
}

void Ledger::strike(RegionId region) {
  const std::scoped_lock lock(mutex_);
  while (const auto entry = entries_.extract(region)) totals_[entry.mapped().account] -= entry.mapped().bytes;
}

}  // namespace lull::daemon
