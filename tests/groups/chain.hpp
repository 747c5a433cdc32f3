// The work of the tests and of the processes that they start.
#pragma once

#include <lull/lull.hpp>

namespace lull::test {

// For kernels/portable.h.
inline constexpr std::string_view chain_source = R"(
KERNEL void advance(GLOBAL uint* value, uint salt) { value[0] = value[0] * 31 + salt; }

// Writes only at its end.
KERNEL void dawdle(GLOBAL uint* first, GLOBAL uint* second, uint turns) {
  uint state = turns;
  for (uint turn = 0; turn < turns; ++turn) state = state * state + 1013904223u;
  first[0] = second[0] = state;
}

KERNEL void store(GLOBAL uint* words, long index) { words[index] = 1; }
)";

// Jobs on one word, whose value shows each of them and their order.
class Chain {
 public:
  Chain(const Client& client, const Program& program, unsigned first_salt = 1)
      : advance_(program.kernel("advance")),
        queue_(client.queue()),
        value_(client.buffer<unsigned>(1)),
        salt_(first_salt) {}

  void extend(unsigned jobs) {
    for (unsigned job = 0; job < jobs; ++job) {
      queue_.submit(advance_, grid(1, 1), value_, salt_);
      expected_ = expected_ * 31 + salt_++;
    }
  }

  // Waits for all jobs.
  bool is_right() const { return value_.to_vector()[0] == expected_; }

 private:
  Kernel advance_;
  Queue queue_;
  Buffer<unsigned> value_;
  unsigned salt_;
  unsigned expected_ = 0;
};

}  // namespace lull::test
