// Long runs of like independent jobs take short cuts in client and worker, which must not show.
#include <future>

#include "tests/conformance/conformance.hpp"

namespace lull::test {
namespace {

constexpr std::string_view source = R"(
typedef struct { uint a, b, c; } Triple;

KERNEL void note(GLOBAL uint* out, uint four, ulong eight, Triple triple, ushort two, GLOBAL const uint* in) {
  out[0] += four + (uint)(eight >> 32) * 3 + triple.a * 5 + triple.c * 7 + two * 11 + in[0] * 13;
})";

struct Triple {
  std::uint32_t a, b, c;
};

// As far apart as OpenCL's sub-buffers must be.
constexpr std::size_t stride = 128;

class Streaks : public Conformance {
 protected:
  void SetUp() override {
    Conformance::SetUp();
    if (IsSkipped() || HasFailure()) return;
    note = compile(source).kernel("note");
    queue_ = gpu().queue({.unordered = true});
    input = gpu().buffer<unsigned>(stride);
    input.write(Words(stride, 2));
  }

  const Queue& queue() const { return queue_.value(); }

  // The last value is converted.
  Job submit(const Memory& out, unsigned job) const {
    return queue().submit(note.value(), over(1), out.slice(job * stride, 1), job,
                          std::uint64_t(job + 1) << 32, Triple{job + 2, 0, job + 3}, job % 1000, input);
  }

  static Words expected(unsigned jobs, unsigned times = 1) {
    Words words(jobs * stride);
    for (unsigned job = 0; job < jobs; ++job)
      words[job * stride] =
          times * (job + (job + 1) * 3 + (job + 2) * 5 + (job + 3) * 7 + job % 1000 * 11 + 26);
    return words;
  }

  Buffer<unsigned> input;
  std::optional<Kernel> note;

 private:
  std::optional<Queue> queue_;
};
LULL_ON_EVERY_DEVICE(Streaks);

TEST_P(Streaks, EachJobGetsItsOwnArguments) {
  // On CUDA, enough for both sizes of fused launch to be built and used.
  const unsigned jobs = is_cuda() ? 50'000 : 5000;
  const unsigned rounds = is_cuda() ? 150 : 2;
  const auto out = gpu().buffer<unsigned>(jobs * stride);
  for (unsigned round = 0; round < rounds; ++round) {
    for (unsigned job = 0; job < jobs; ++job) submit(out, job);
    queue().wait();
  }
  EXPECT_TRUE(out.to_vector() == expected(jobs, rounds));
}

TEST_P(Streaks, WhatFollowsWaitsForTheLastJob) {
  constexpr unsigned jobs = 2000;
  const auto out = gpu().buffer<unsigned>(jobs * stride);
  const auto copy = gpu().buffer<unsigned>(1);
  for (unsigned job = 0; job < jobs; ++job) submit(out, job);
  gpu().queue().copy(out.slice((jobs - 1) * stride, 1), copy);
  input.write(Words(stride, 0));
  EXPECT_EQ(copy.to_vector()[0], expected(jobs)[(jobs - 1) * stride]);
  EXPECT_TRUE(out.to_vector() == expected(jobs));
}

TEST_P(Streaks, AJobWaitsForAnotherQueuesWriteToItsSlice) {
  constexpr unsigned jobs = 20;
  const auto out = gpu().buffer<unsigned>(jobs * stride);
  const Kernel dawdle = kernel("dawdle");
  submit(out, 0).wait();
  gpu().queue().submit(dawdle, over(1), out.slice((jobs - 1) * stride, 1), a_while, 1000);
  for (unsigned job = 1; job < jobs; ++job) submit(out, job);
  Words wanted = expected(jobs);
  wanted[(jobs - 1) * stride] += 1000;
  EXPECT_EQ(out.to_vector(), wanted);
}

TEST_P(Streaks, AWrongArgumentInTheMiddleIsRefusedAndCostsTheOthersNothing) {
  constexpr unsigned jobs = 200;
  const auto out = gpu().buffer<unsigned>(jobs * stride);
  const auto floats = gpu().buffer<float>(jobs * stride);
  for (unsigned job = 0; job < jobs; ++job) {
    submit(out, job);
    if (job == 100) {
      EXPECT_THAT([&] { submit(floats, job); }, fails_with(ErrorCode::invalid_argument, "out"));
    }
    if (job == 150) {
      EXPECT_THAT(
          [&] {
            queue().submit(*note, over(1), out.slice(0, 1), job, std::uint64_t(0), Triple{}, 70'000U, input);
          },
          fails_with(ErrorCode::invalid_argument, "two"));
    }
  }
  EXPECT_TRUE(out.to_vector() == expected(jobs));
}

TEST_P(Streaks, AThreadThatJoinsHalfwayLosesNoJobAndNoHandle) {
  constexpr unsigned jobs = 16'000;
  const auto out = gpu().buffer<unsigned>(jobs * stride);
  const auto submit_all = [&](unsigned first, unsigned step) {
    for (unsigned job = first; job < jobs; job += step) submit(out, job);
  };
  for (unsigned job = 0; job < 10'000; ++job) submit(out, job);
  auto odd = std::async(std::launch::async, submit_all, 10'001, 2);
  submit_all(10'000, 2);
  odd.get();
  EXPECT_TRUE(out.to_vector() == expected(jobs));
}

}  // namespace
}  // namespace lull::test
