// One suite for every back end, against real daemons and drivers.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "tests/support/errors.hpp"
#include "tests/support/on_device.hpp"
#include "tests/support/private_daemon.hpp"

namespace lull::test {

using testing::Each;
using testing::ElementsAre;
using Words = std::vector<unsigned>;

class Conformance : public OnDevice {
 protected:
  // From test_kernels.cpp.
  Kernel kernel(std::string_view name) const { return kernel(gpu(), name); }
  Kernel kernel(const Client& client, std::string_view name) const;

  // Turns of the `dawdle` kernel that take some tens of milliseconds.
  static constexpr unsigned a_while = 20'000'000;
};

inline Words random_words(std::size_t count, unsigned seed = 1) {
  Words words(count);
  std::generate(words.begin(), words.end(), std::mt19937(seed));
  return words;
}

// What `advance` does to each element.
constexpr unsigned stepped(unsigned value, unsigned salt) { return value * 31 + salt; }

inline Words stepped(Words words, unsigned salt) {
  for (unsigned& word : words) word = stepped(word, salt);
  return words;
}

inline Words words_of(const HostArray<unsigned>& array) { return {array.begin(), array.end()}; }

}  // namespace lull::test
