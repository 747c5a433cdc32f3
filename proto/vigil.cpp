#include "proto/vigil.hpp"

#include <algorithm>

namespace lull {
namespace {

// Below this, a nap costs as much CPU as watching does.
constexpr Duration shortest_nap = 8us;
// Above this, the interrupt would be as prompt.
constexpr Duration longest_step = 150us;
constexpr Duration shortest_step = 12us;
constexpr int most_naps = 64;

// Roughly how late an interrupt reports a job, which grows with how deeply the cores slept.
Duration interrupt_delay(Duration seen) { return std::min<Duration>(seen / 5, 400us); }

}  // namespace

Vigil::Vigil(const Predictor& predictor, JobKey key, TimePoint start)
    : key_(key), start_(start), plan_(plan_for(predictor.forecast(key))) {}

std::optional<Vigil::Plan> Vigil::plan_for(const std::optional<Forecast>& forecast) {
  if (!forecast || forecast->median > longest_watched) return std::nullopt;
  const Duration spread = forecast->spread();
  Plan plan{.step = std::clamp(spread / 4, shortest_step, longest_step),
            .last = forecast->high + spread * 3 / 2 + std::max<Duration>(60us, forecast->median / 50),
            .is_steady = spread <= 2 * shortest_step};
  plan.first =
      plan.is_steady ? forecast->median : std::max(forecast->low - spread * 3 / 4, forecast->low / 2);
  plan.approach = plan.first - std::max(wake_up_lead, spread / 2);
  if (plan.approach < wake_up_lead) plan.approach = plan.first;

  const bool some_end_sooner =
      forecast->shortest < plan.approach - std::max(interrupt_delay(plan.first), wake_up_lead);
  if (some_end_sooner || (plan.last - plan.first) / plan.step > most_naps) return std::nullopt;
  return plan;
}

std::optional<TimePoint> Vigil::next_look(TimePoint now) {
  const Duration elapsed = now - start_;
  last_miss_ = elapsed;
  if (!plan_ || elapsed >= plan_->last) return std::nullopt;
  if (elapsed + shortest_nap < plan_->approach) return start_ + plan_->approach;
  if (elapsed + shortest_nap < plan_->first) return start_ + plan_->first;
  if (!first_miss_) first_miss_ = std::max(elapsed, plan_->first);
  const bool is_imminent =
      elapsed < plan_->first || (plan_->is_steady && elapsed < *first_miss_ + shortest_nap);
  return is_imminent ? now : now + plan_->step;
}

void Vigil::ended(Predictor& predictor, TimePoint now, bool by_interrupt) const {
  if (!last_miss_) return;
  const Duration seen = now - start_;
  if (by_interrupt) return predictor.learn(key_, std::max(*last_miss_, seen - interrupt_delay(seen)));
  if (!plan_ || first_miss_) return predictor.learn(key_, (*last_miss_ + seen) / 2);
  if (seen < (plan_->approach + plan_->first) / 2 - shortest_nap) return predictor.distrust(key_);
  predictor.learn_at_most(key_, std::min(seen, plan_->first));
}

}  // namespace lull
