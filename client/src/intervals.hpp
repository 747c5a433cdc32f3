#pragma once

#include <cstdint>
#include <map>
#include <utility>

namespace lull::detail {

// A value for each of some half-open ranges of numbers. Neighbours with equal values are kept as one.
template <class Value>
class Intervals {
 public:
  struct Entry {
    std::uint64_t begin;
    Value value;
  };
  using ByEnd = std::map<std::uint64_t, Entry>;

  bool empty() const { return by_end_.empty(); }
  ByEnd& by_end() { return by_end_; }

  // Of the first range that overlaps this one and whose value `suits`; or null.
  template <class Test>
  const Value* find(std::uint64_t begin, std::uint64_t end, Test suits) const {
    for (auto each = by_end_.upper_bound(begin); each != by_end_.end() && each->second.begin < end; ++each)
      if (begin < end && suits(each->second.value)) return &each->second.value;
    return nullptr;
  }

  void erase(std::uint64_t begin, std::uint64_t end) {
    for (auto each = by_end_.upper_bound(begin);
         begin < end && each != by_end_.end() && each->second.begin < end;) {
      if (each->second.begin < begin) by_end_.emplace(begin, each->second);
      each->second.begin = end;
      each = each->first > end ? by_end_.end() : by_end_.erase(each);
    }
  }

  void assign(std::uint64_t begin, std::uint64_t end, Value value) {
    if (begin == end) return;
    erase(begin, end);
    if (const auto before = by_end_.find(begin); before != by_end_.end() && before->second.value == value)
      begin = by_end_.extract(before).mapped().begin;
    by_end_.emplace(end, Entry{begin, std::move(value)});
  }

 private:
  ByEnd by_end_;
};

}  // namespace lull::detail
