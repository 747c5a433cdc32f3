#include "client/src/uses.hpp"

namespace lull::detail {

void Uses::add_entry(Use use) {
  constexpr std::size_t most_alike = 8;
  // Whatever a write covers, it has waited for, so later records need only wait for the write.
  std::erase_if(uses_, [&](const Use& older) {
    const bool is_covered =
        use.begin <= older.begin && older.end <= use.end && (use.writes || is_alike(older, use));
    return is_covered || older.position.lane->has_ended(older.position.sequence);
  });
  uses_.push_back(use);

  const auto alike = [&](const Use& each) { return is_alike(each, use); };
  if (std::size_t(std::ranges::count_if(uses_, alike)) <= most_alike) return;
  const auto oldest = std::ranges::find_if(uses_, alike);
  const auto second = std::find_if(oldest + 1, uses_.end(), alike);
  absorb(*oldest, *second);
  uses_.erase(second);
}

}  // namespace lull::detail
