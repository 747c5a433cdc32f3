#include "daemon/worker/fan.hpp"

#include <bit>

namespace lull::daemon {

Stream& Fan::joined() {
  for (; unjoined_; unjoined_ &= unjoined_ - 1)
    main_.wait_for(*sides_[std::countr_zero(unjoined_)]->fence(false));
  return main_;
}

Stream& Fan::barrier() {
  needs_gate_ = true;
  return joined();
}

void Fan::place_gate() {
  if (!std::exchange(needs_gate_, false)) return;
  gate_ = main_.fence(false);
  gated_ = 0;
}

Stream& Fan::side(std::uint32_t width) {
  const std::uint32_t index = next_ < std::min(width, most_sides) ? next_ : 0;
  if (index == sides_.size()) sides_.push_back(main_.sibling());
  next_ = index + 1;
  place_gate();
  const std::uint32_t bit = 1U << index;
  if (gate_ && !(gated_ & bit)) sides_[index]->wait_for(*gate_);
  gated_ |= bit;
  unjoined_ |= bit;
  return *sides_[index];
}

void Fan::note_idle() {
  gate_ = nullptr;
  needs_gate_ = false;
  next_ = 0;
}

}  // namespace lull::daemon
