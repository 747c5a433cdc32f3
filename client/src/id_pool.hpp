#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "proto/fail.hpp"

namespace lull::detail {

// Hands out the numbers from 1 to `most`, used ones first, which keeps the worker's tables short.
class IdPool {
 public:
  IdPool(std::uint32_t most, std::string_view kind) : most_(most), kind_(kind) {}

  std::uint32_t take() {
    if (returned_.empty() && highest_ == most_)
      fail(ErrorCode::out_of_memory, "a client can have at most {} {} at once", most_, kind_);
    if (returned_.empty()) return ++highest_;
    const std::uint32_t id = returned_.back();
    returned_.pop_back();
    return id;
  }

  void give_back(std::uint32_t id) { returned_.push_back(id); }

 private:
  std::uint32_t most_;
  std::string_view kind_;
  std::uint32_t highest_ = 0;
  std::vector<std::uint32_t> returned_;
};

}  // namespace lull::detail
