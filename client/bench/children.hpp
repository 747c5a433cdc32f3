// Every measurement runs in child processes, so that its context and threads are gone before the next starts.
#pragma once

#include <pthread.h>

#include <array>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "client/bench/clock.hpp"

namespace lull::bench {

// Zeroed memory that this process shares with the children it forks later.
std::shared_ptr<void> shared_pages(std::size_t bytes);

// Text that a child can return. What does not fit is cut off.
class ShortText {
 public:
  ShortText() = default;
  ShortText(std::string_view text) { text.copy(letters_.data(), letters_.size() - 1); }
  const char* get() const { return letters_.data(); }

 private:
  std::array<char, 600> letters_{};
};

// For children that are forked later, and for threads.
class Barrier {
 public:
  explicit Barrier(unsigned count);
  void arrive_and_wait() const { ::pthread_barrier_wait(static_cast<pthread_barrier_t*>(pages_.get())); }

 private:
  std::shared_ptr<void> pages_ = shared_pages(sizeof(pthread_barrier_t));
};

// Runs `body(index)` in `count` children at once. If one fails or they take too long, kills them and throws.
void run_children(std::size_t count, Seconds patience, const std::function<void(std::size_t)>& body);

// The same, and collects what they return.
template <class Body>
auto in_children(std::size_t count, Seconds patience, const Body& body) {
  using Result = decltype(body(std::size_t()));
  static_assert(std::is_trivially_copyable_v<Result>);
  const auto pages = shared_pages(count * sizeof(Result));
  const std::span results(static_cast<Result*>(pages.get()), count);
  run_children(count, patience, [&](std::size_t index) { results[index] = body(index); });
  return std::vector<Result>(results.begin(), results.end());
}

template <class Body>
auto in_child(Seconds patience, const Body& body) {
  return in_children(1, patience, [&](std::size_t) { return body(); }).front();
}

// The results of `measure` for all cases, in a form that a child can return.
template <class Case, std::size_t count, class Measure>
auto for_each_case(const std::array<Case, count>& cases, const Measure& measure) {
  std::array<decltype(measure(cases[0])), count> results{};
  for (std::size_t i = 0; i < count; ++i) results[i] = measure(cases[i]);
  return results;
}

}  // namespace lull::bench
