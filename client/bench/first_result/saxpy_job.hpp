// The job that both programs of row 5 run.
#pragma once

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <stdexcept>
#include <vector>

namespace lull::bench {

struct SaxpyJob {
  static constexpr std::uint32_t count = 1024;
  static constexpr float a = 2;

  std::vector<float> x = std::vector<float>(count, 3);
  std::vector<float> y = std::vector<float>(count, 1);

  // Prints the steady clock's reading, before the caller lets go of anything.
  void check_and_report() const {
    if (y != std::vector<float>(count, 7)) throw std::runtime_error("saxpy gave a wrong result");
    const std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
    std::printf("result at %lld\n", static_cast<long long>(now.count()));
  }
};

// Returns the exit status.
template <class Body>
int run_reporting_errors(const Body& body) {
  try {
    body();
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}

}  // namespace lull::bench
