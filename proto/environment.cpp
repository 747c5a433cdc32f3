#include "proto/environment.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>

namespace lull {
namespace {

bool is_lulls_vendors(const std::string& entry) {
  return entry.starts_with("OCL_ICD_VENDORS=") &&
         (std::filesystem::path(entry) / "").native().ends_with("/lull/vendors/");
}

}  // namespace

Environment own_environment() {
  // In a library that was loaded with RTLD_DEEPBIND, `environ` may be a copy that nobody keeps up.
  static auto* const programs = static_cast<char***>(::dlsym(::dlopen(nullptr, RTLD_LAZY), "environ"));
  Environment entries;
  for (char** entry = programs ? *programs : environ; entry && *entry; ++entry) entries.emplace_back(*entry);
  return entries;
}

Environment with_real_drivers(Environment entries) {
  constexpr std::string_view prefix = "LULL_";
  for (const std::string name : {"OCL_ICD_VENDORS=", "OCL_ICD_FILENAMES="}) {
    const auto kept = std::ranges::find_if(
        entries, [&](const std::string& entry) { return entry.starts_with(std::string(prefix) + name); });
    if (kept == entries.end()) continue;
    const std::string original = kept->substr(prefix.size());
    entries.erase(kept);
    std::erase_if(entries, [&](const std::string& entry) { return entry.starts_with(name); });
    if (original != name) entries.push_back(original);
  }
  std::erase_if(entries, is_lulls_vendors);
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
