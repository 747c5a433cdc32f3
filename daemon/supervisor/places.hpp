#pragma once

#include <map>
#include <set>
#include <vector>

namespace lull::daemon {

// Gives keys small numbers, which they keep for as long as they are asked for between any two sweeps.
template <class Key>
class Places {
 public:
  struct Place {
    std::uint32_t number;
    bool is_new;
  };

  Place of(const Key& key) {
    in_use_.insert(key);
    if (const auto known = numbers_.find(key); known != numbers_.end()) return {known->second, false};
    const auto number = free_.empty() ? std::uint32_t(numbers_.size()) : free_.extract(free_.begin()).value();
    return {numbers_[key] = number, true};
  }

  // Returns the numbers that it has freed.
  std::vector<std::uint32_t> sweep() {
    std::vector<std::uint32_t> freed;
    for (const auto& [key, number] : numbers_)
      if (!in_use_.contains(key)) freed.push_back(number);
    std::erase_if(numbers_, [&](const auto& entry) { return !in_use_.contains(entry.first); });
    free_.insert(freed.begin(), freed.end());
    in_use_.clear();
    return freed;
  }

 private:
  std::map<Key, std::uint32_t> numbers_;
  std::set<Key> in_use_;
  std::set<std::uint32_t> free_;
};

}  // namespace lull::daemon
