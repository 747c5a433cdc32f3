#include "daemon/schedule/pacer.hpp"

#include <utility>

namespace lull::daemon {

bool Pacer::follow(Regime regime) {
  const bool frees_others = share_ && share_->withdraw();
  if (regime.allowances != regime_.allowances) {
    booked_start_.reset();
    booked_ = {};
  }
  if (regime.contender != regime_.contender) {
    share_.reset();
    if (regime.contender) share_.emplace(commons_, *regime.contender);
  }
  regime_ = std::move(regime);
  return frees_others;
}

TimePoint Pacer::ask(TimePoint now) {
  if (regime_.is_held) return never;
  if (!booked_start_) {
    booked_ = last_stint_;
    TimePoint start = now;
    for (const auto& [budget, limit] : regime_.allowances)
      start = std::max(start, budget->book(booked_, limit, now));
    booked_start_ = start;
  }
  if (*booked_start_ > now) return *booked_start_;
  return share_ ? share_->ask(now) : now;
}

bool Pacer::finish(Duration used, TimePoint now) {
  correct_budgets(used);
  // Other members wait behind a booking, so one long kernel must not inflate the next.
  last_stint_ = std::min<Duration>(used, 10 * stint_length);
  return share_ && share_->finish(used, now);
}

bool Pacer::withdraw() {
  if (booked_start_) correct_budgets(0s);
  return share_ && share_->withdraw();
}

void Pacer::correct_budgets(Duration used) {
  for (const auto& [budget, limit] : regime_.allowances) budget->correct(used - booked_, limit);
  booked_start_.reset();
  booked_ = {};
}

}  // namespace lull::daemon
