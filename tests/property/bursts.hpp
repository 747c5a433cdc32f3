#pragma once

#include "tests/property/choices.hpp"

namespace lull::test {

// Adds up to `most_jobs` tiny jobs to one queue, in the patterns that get batched, and with things in their
// midst that have to break a batch.
void add_burst(Choices& choices, Word most_jobs);

}  // namespace lull::test
