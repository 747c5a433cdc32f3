#pragma once

#include <cstdint>
#include <random>

namespace lull::test {

// The same numbers on every run and with every standard library, so that a failure can be repeated.
class Dice {
 public:
  std::uint64_t bits() { return engine_(); }

  // Both ends included.
  std::uint64_t between(std::uint64_t least, std::uint64_t most) {
    return least + bits() % (most - least + 1);
  }

  bool one_in(std::uint64_t count) { return bits() % count == 0; }

  // Under 2^width, with every magnitude as likely as any other.
  std::uint64_t of_any_size(int width = 64) {
    const std::uint64_t shift = between(64 - width, 63);
    return bits() >> shift;
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace lull::test
