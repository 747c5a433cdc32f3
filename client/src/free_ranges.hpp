#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>

namespace lull::detail {

// The unused parts of an address space: best fit, joining neighbours, in logarithmic time.
class FreeRanges {
 public:
  // Returns the size of the free range that it has become part of.
  std::uint64_t add(std::uint64_t start, std::uint64_t size) {
    if (const auto after = by_start_.find(start + size); after != by_start_.end())
      size += remove(after->first);
    if (auto before = by_start_.lower_bound(start); before != by_start_.begin()) {
      --before;
      if (before->first + before->second == start) size += remove(start = before->first);
    }
    insert(start, size);
    return size;
  }

  // From the start of the smallest range that has `size`, provided that has at most `largest`.
  std::optional<std::uint64_t> take(std::uint64_t size, std::uint64_t largest = UINT64_MAX) {
    const auto best = by_size_.lower_bound({size, 0});
    if (best == by_size_.end() || best->first > largest) return std::nullopt;
    const std::uint64_t start = best->second;
    if (const std::uint64_t rest = remove(start) - size) insert(start + size, rest);
    return start;
  }

  // Forgets the whole range that begins at `start`, and returns its size.
  std::uint64_t remove(std::uint64_t start) {
    const std::uint64_t size = by_start_.extract(start).mapped();
    by_size_.erase({size, start});
    return size;
  }

 private:
  void insert(std::uint64_t start, std::uint64_t size) {
    by_start_.emplace(start, size);
    by_size_.emplace(size, start);
  }

  std::map<std::uint64_t, std::uint64_t> by_start_;
  std::set<std::pair<std::uint64_t, std::uint64_t>> by_size_;
};

}  // namespace lull::detail
