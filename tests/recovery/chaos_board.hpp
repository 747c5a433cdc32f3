// What the chaos test shares with its clients, as their standard input. It outlives those that are killed.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

namespace lull::test {

struct ChaosBoard {
  enum class Mischief : std::uint32_t { none, crash, cancel };

  struct Seat {
    std::atomic<std::uint64_t> rounds;
    std::atomic<Mischief> mischief;  // for the client to do, and then to reset
  };

  std::array<Seat, 16> seats;
  std::atomic<bool> is_over;

  std::atomic<std::uint64_t> jobs_completed;
  std::atomic<std::uint64_t> jobs_interrupted;
  std::atomic<std::uint64_t> jobs_without_worker;
  std::atomic<std::uint64_t> kernels_cut_short;  // by their own account
  std::atomic<std::uint64_t> buffers_verified;
  std::atomic<std::uint64_t> buffers_verified_across_a_loss;
  std::atomic<std::uint64_t> buffers_in_doubt;
};

}  // namespace lull::test
