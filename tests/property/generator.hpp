#pragma once

#include "tests/property/script.hpp"

namespace lull::test {

struct Mix {
  Word moves;       // each is a step or a few
  Word bursts;      // spread among them
  Word burst_jobs;  // the most in one round of a burst
};

// The script ends by reading every array.
Script generate(std::uint32_t seed, const Mix& mix);

}  // namespace lull::test
