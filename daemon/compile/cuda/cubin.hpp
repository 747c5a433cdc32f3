#pragma once

#include <lull/signature.hpp>
#include <string_view>
#include <vector>

namespace lull::daemon::cuda {

// Throws `compile_failed`, naming the file, unless `image` is a whole cubin that this chip can run.
std::vector<Signature> read_cubin_signatures(std::string_view image, std::string_view name,
                                             int compute_capability);

// Whether it has variables in global memory, or allocates from the device's heap.
bool cubin_keeps_state(std::string_view image);

}  // namespace lull::daemon::cuda
