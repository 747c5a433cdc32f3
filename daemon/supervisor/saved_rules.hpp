// The rules that `lull set --save` keeps: lull/rules in the user's configuration folder. docs/sharing.md has
// the format, and tests/sharing a sample of each version.
#pragma once

#include "daemon/schedule/rules.hpp"

namespace lull::daemon {

// Both throw `invalid_argument`, naming the file. One that cannot be understood is never written over.
Rules read_saved_rules();
// Empty terms remove the target's.
void save_rule(const std::string& target, const Terms& terms);

}  // namespace lull::daemon
