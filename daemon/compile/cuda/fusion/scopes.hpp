#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "daemon/compile/cuda/fusion/module.hpp"

namespace lull::daemon::cuda::fusion {

// The names that are visible at the point of a function that the parser has reached.
class Scopes {
 public:
  void open() { scopes_.emplace_back(); }
  void close() { scopes_.pop_back(); }
  std::size_t depth() const { return scopes_.size(); }

  LocalId declare(std::string_view name) { return scopes_.back().names[name] = new_id(); }
  // As `%r<10>` does.
  void declare_range(std::string_view stem, std::uint32_t count) { scopes_.back().ranges[stem] = count; }

  LocalId find(std::string_view name);

 private:
  struct Scope {
    std::map<std::string_view, LocalId> names;
    std::map<std::string_view, std::uint32_t> ranges;

    bool has_in_a_range(std::string_view name) const;
  };

  LocalId new_id() { return LocalId(++ids_); }

  std::vector<Scope> scopes_;
  std::uint32_t ids_ = 0;
};

}  // namespace lull::daemon::cuda::fusion
