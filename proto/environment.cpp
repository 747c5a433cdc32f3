#include "proto/environment.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>

namespace lull {

Environment own_environment() {
  Environment entries;
  for (char** entry = environ; entry && *entry; ++entry) entries.emplace_back(*entry);
  return entries;
}

bool is_driver_variable(std::string_view entry) {
  constexpr std::array prefixes{"CUDA_",
                                "OCL_",
                                "OPENCL_",
                                "POCL_",
                                "RUSTICL_",
                                "ROCR_",
                                "GPU_DEVICE_ORDINAL=",
                                "ZE_AFFINITY_MASK=",
                                "LD_LIBRARY_PATH="};
  return std::ranges::any_of(prefixes, [&](const char* prefix) { return entry.starts_with(prefix); });
}

}  // namespace lull
