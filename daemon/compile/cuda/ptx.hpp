#pragma once

#include <lull/signature.hpp>
#include <string_view>
#include <vector>

namespace lull::daemon::cuda {

// The `.entry` functions of PTX that an assembler has accepted.
std::vector<Signature> read_ptx_signatures(std::string_view ptx);

}  // namespace lull::daemon::cuda
