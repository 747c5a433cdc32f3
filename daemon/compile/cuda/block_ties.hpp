#pragma once

#include <lull/signature.hpp>
#include <span>
#include <string_view>

namespace lull::daemon::cuda {

// See `Binary::block_ties`. In doubt, there is a tie.
std::vector<std::string> find_block_ties(std::string_view ptx, std::span<const Signature> kernels);

}  // namespace lull::daemon::cuda
