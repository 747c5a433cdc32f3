#pragma once

#include <filesystem>
#include <vector>

namespace lull::daemon::cuda {

struct NvrtcLocation {
  std::filesystem::path library;  // empty if there is none
  std::vector<std::filesystem::path> include_folders;
};

// Looks where the dynamic loader would, then in CUDA_HOME, CUDA_PATH and /usr/local/cuda. It loads nothing,
// so a cached program costs a process neither the time nor the memory of NVRTC.
NvrtcLocation locate_nvrtc();

}  // namespace lull::daemon::cuda
