#include "daemon/worker/tuner.hpp"

#include <algorithm>

namespace lull::daemon {
namespace {

constexpr std::size_t most_shapes = 32;
// Shapes that come only once or twice are not worth listing their divisors.
constexpr int jobs_before_a_search = 4;
// PoCL compiles for up to 100 ms when it meets a new size.
constexpr Duration patience_on_a_cpu = 200ms;
constexpr Duration patience_on_a_gpu = 2ms;

}  // namespace

Trial Tuner::tune(Shape& shape, Duration expected) {
  Entry& entry = entry_for(shape);
  if (!entry.search) {
    if (++entry.jobs < jobs_before_a_search) return {};
    entry.blocks = blocks_to_try(shape, limits_, taste_);
    entry.search = std::make_shared<BlockSearch>(entry.blocks.size(),
                                                 taste_.is_cpu ? patience_on_a_cpu : patience_on_a_gpu);
  }
  const BlockSearch::Turn turn = entry.search->next(expected);
  shape.block = entry.blocks[turn.size];
  return {turn.is_trial ? entry.search : nullptr, turn.size};
}

Tuner::Entry& Tuner::entry_for(const Shape& shape) {
  auto found = std::ranges::find(entries_, shape, &Entry::shape);
  if (found == entries_.end()) {
    if (entries_.size() == most_shapes) entries_.pop_back();
    found = entries_.insert(entries_.end(), Entry{shape});
  }
  std::rotate(entries_.begin(), found, found + 1);
  return entries_.front();
}

}  // namespace lull::daemon
