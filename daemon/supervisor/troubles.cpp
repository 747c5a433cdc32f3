#include "daemon/supervisor/troubles.hpp"

#include "proto/fail.hpp"

namespace lull::daemon {

void Troubles::note_crash(const Berth& berth, TimePoint started, const std::string& cause, bool has_hung) {
  const TimePoint now = Clock::now();
  std::erase_if(troubles_, [&](const Trouble& trouble) { return trouble.budget.is_forgotten(now); });
  const auto known = std::ranges::find(troubles_, berth, &Trouble::berth);
  Trouble& trouble = known == troubles_.end() ? troubles_.emplace_back(Trouble{berth}) : *known;
  has_hung ? trouble.budget.note_hang(started, now) : trouble.budget.note_crash(started, now);
  trouble.cause = cause;
  trouble.has_started_since = false;
}

void Troubles::note_start(const Berth& berth) {
  for (Trouble& trouble : troubles_) trouble.has_started_since |= trouble.berth == berth;
}

TimePoint Troubles::next_start(const Berth& berth) const {
  const auto trouble = std::ranges::find(troubles_, berth, &Trouble::berth);
  if (trouble == troubles_.end()) return {};
  const Duration rest = trouble->budget.next_start() - Clock::now();
  if (trouble->budget.is_spent() && rest > 0s)
    fail(ErrorCode::no_device, "{} is failing: {}. Try again in {} s", berth.label(), trouble->cause,
         std::chrono::ceil<std::chrono::seconds>(rest).count());
  return trouble->budget.next_start();
}

const std::string* Troubles::failure_of(const Berth& berth, Match match) const {
  for (const Trouble& trouble : troubles_) {
    const bool is_meant = match == Match::berth ? trouble.berth == berth
                                                : is_alike(trouble.berth.device, berth.device) &&
                                                      trouble.berth.shares_card_with(berth);
    if (is_meant && trouble.budget.is_spent() && !trouble.has_started_since &&
        !trouble.budget.is_forgotten(Clock::now()))
      return &trouble.cause;
  }
  return nullptr;
}

}  // namespace lull::daemon
