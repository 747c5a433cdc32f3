// The page through which workers share budgets and take turns, with no hop through the supervisor. That only
// hands out its places.
#pragma once

#include <array>
#include <atomic>
#include <lull/terms.hpp>
#include <span>

#include "daemon/schedule/budget.hpp"

namespace lull::daemon {

// A client on a card where priorities differ. A tag is its device time so far, divided by its weight.
struct Contender {
  std::atomic<std::uint32_t> card;  // 0 if the place is free
  std::atomic<Priority> priority;
  std::atomic<bool> is_waiting;
  std::atomic<Duration> tag;
  std::atomic<Duration> last_start_tag;
  // Every claim lapses, so a dead or stopped worker holds nobody up for long.
  std::atomic<TimePoint> claims_until;
};

struct Commons {
  static constexpr std::size_t places = 1 << 16;

  std::span<const Contender> contenders_in_use() const {
    return std::span(contenders).first(std::min<std::size_t>(contender_count, places));
  }

  std::atomic<std::uint32_t> turns;  // a futex, bumped when a claim ends while others wait
  std::atomic<std::uint32_t> contender_count;
  std::array<Contender, places> contenders;
  std::array<Budget, places> budgets;
};

static_assert(std::atomic<TimePoint>::is_always_lock_free && std::atomic<Duration>::is_always_lock_free);

}  // namespace lull::daemon
