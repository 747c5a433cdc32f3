#include "daemon/schedule/block_search.hpp"

#include <algorithm>

namespace lull::daemon {
namespace {

constexpr std::size_t rounds = 7;
// A smaller lead is noise.
constexpr double winning_ratio = 0.98;
constexpr double hopeless_ratio = 1.3;

Duration median(std::vector<Duration> times) {
  std::ranges::sort(times);
  return times[times.size() / 2];
}

}  // namespace

BlockSearch::Turn BlockSearch::next(Duration expected) {
  if (is_settled() || trials_ == 2 * rounds || is_hopeless()) return {best_, false};
  if (worked_ < patience_) {
    worked_ += expected;
    return {best_, false};
  }
  // Two and two after the first, or else jobs that alternate between long and short would favour one side.
  return {++trials_ / 2 % 2 ? challenger_ : best_, true};
}

void BlockSearch::learn(std::size_t size, Duration took) {
  (size == best_ ? of_best_ : of_challenger_).push_back(took);
  const bool has_heard_all = of_best_.size() + of_challenger_.size() == trials_;
  if (has_heard_all && (trials_ == 2 * rounds || is_hopeless())) end_challenge();
}

// A size's first job may include the driver's compile, so one timing decides nothing.
bool BlockSearch::is_hopeless() const {
  return of_challenger_.size() >= 2 && of_best_.size() >= 2 &&
         std::ranges::min(of_challenger_) > hopeless_ratio * std::ranges::max(of_best_);
}

void BlockSearch::end_challenge() {
  if (median(of_challenger_) < winning_ratio * median(of_best_)) best_ = challenger_;
  ++challenger_;
  worked_ = {};
  trials_ = 0;
  of_best_.clear();
  of_challenger_.clear();
}

}  // namespace lull::daemon
