#pragma once

#include <map>

#include "tests/property/script.hpp"

namespace lull::test {

Words words_for(const Write& write);

// What each Read sees, by its step, if the steps run one at a time.
std::map<std::size_t, Words> predict(const Script& script);

}  // namespace lull::test
