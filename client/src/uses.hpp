#pragma once

#include <algorithm>
#include <vector>

#include "client/src/lane.hpp"

namespace lull::detail {

struct Use {
  Position position;
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  bool writes = false;
};

// The unfinished records that touch one allocation. To stay short, the list may overstate what they touch.
class Uses {
 public:
  const std::vector<Use>& all() const { return uses_; }

  // Visits the positions that have to finish before this access.
  template <class Visit>
  void for_each_conflict(std::uint64_t begin, std::uint64_t end, bool writes, Visit visit) const {
    for (const Use& use : uses_)
      if ((writes || use.writes) && use.begin < end && begin < use.end) visit(use.position);
  }

  // Whether an access from `lane` has to wait for no other lane.
  bool is_free_for(const Lane& lane, std::uint64_t begin, std::uint64_t end, bool writes) const {
    bool is_free = true;
    for_each_conflict(begin, end, writes, [&](Position conflict) {
      is_free &= conflict.lane == &lane || conflict.lane->has_finished(conflict.sequence);
    });
    return is_free;
  }

  // Large ranges are worth telling apart, since their transfers can overlap.
  static bool is_small(std::uint64_t bytes) { return bytes > 0 && bytes < 256 << 10; }

  void add(const Use& use) {
    if (is_small(use.end - use.begin))
      for (auto older = uses_.rbegin(); older != uses_.rend(); ++older)
        if (is_alike(*older, use)) return absorb(*older, use);
    add_entry(use);
  }

 private:
  static bool is_alike(const Use& one, const Use& other) {
    return one.position.lane == other.position.lane && one.writes == other.writes;
  }

  // The two are alike.
  static void absorb(Use& older, const Use& newer) {
    const bool is_over = older.position.lane->has_finished(older.position.sequence);
    older.begin = is_over ? newer.begin : std::min(older.begin, newer.begin);
    older.end = is_over ? newer.end : std::max(older.end, newer.end);
    older.position.sequence = newer.position.sequence;
  }

  void add_entry(Use use);

  std::vector<Use> uses_;
};

}  // namespace lull::detail
