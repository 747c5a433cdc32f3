#include "daemon/compile/cuda/nvrtc_location.hpp"

#include <cuda.h>
#include <fmt/core.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "daemon/compile/file_stamp.hpp"

namespace lull::daemon::cuda {
namespace {

namespace fs = std::filesystem;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

std::vector<fs::path> toolkits() {
  std::vector<fs::path> roots;
  for (const fs::path root : {variable("CUDA_HOME"), variable("CUDA_PATH")})
    if (root.is_absolute()) roots.push_back(root);
  roots.emplace_back("/usr/local/cuda");
  return roots;
}

std::vector<fs::path> library_folders() {
  std::vector<fs::path> folders;
  std::istringstream search_path(variable("LD_LIBRARY_PATH"));
  for (std::string folder; std::getline(search_path, folder, ':');)
    if (folder.starts_with('/')) folders.emplace_back(folder);

  // Every format of the loader's cache holds its paths as C strings.
  std::ifstream loader_cache("/etc/ld.so.cache");
  for (std::string file; std::getline(loader_cache, file, '\0');)
    if (file.starts_with('/') && file.find("/libnvrtc.so") != file.npos)
      folders.push_back(fs::path(file).parent_path());

  for (const fs::path& root : toolkits()) folders.insert(folders.end(), {root / "lib64", root / "lib"});
  return folders;
}

fs::path find_library() {
  const std::vector<fs::path> folders = library_folders();
  // The version that lull was built with is the likeliest to suit the driver.
  for (const int major : {CUDA_VERSION / 1000, 13, 12}) {
    for (const fs::path& folder : folders) {
      std::error_code missing;
      fs::path file = fs::canonical(folder / fmt::format("libnvrtc.so.{}", major), missing);
      if (!missing) return file;
    }
  }
  return {};
}

std::vector<fs::path> find_include_folders(const fs::path& library) {
  // As in a toolkit, in NVIDIA's Python packages for CUDA 12, and in Debian's packages.
  const fs::path above = library.parent_path().parent_path();
  std::vector<fs::path> roots{above, above.parent_path() / "cuda_runtime", above.parent_path()};
  for (const fs::path& root : toolkits()) roots.push_back(root);
  for (const fs::path& root : roots)
    if (FileStamp::of(root / "include/cuda_fp16.h").exists) return {root / "include", root / "include/cccl"};
  return {};
}

}  // namespace

NvrtcLocation locate_nvrtc() {
  const fs::path library = find_library();
  if (library.empty()) return {};
  return {library, find_include_folders(library)};
}

}  // namespace lull::daemon::cuda
