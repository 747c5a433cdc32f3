#include "daemon/device/opencl/pocl_cache.hpp"

#include <sys/statvfs.h>
#include <unistd.h>

#include <cstdlib>

#include "proto/fail.hpp"
#include "proto/rendezvous.hpp"
#include "proto/text.hpp"

namespace lull::daemon::opencl {
namespace {

namespace fs = std::filesystem;

fs::path pocls_own_choice() {
  for (const auto& [variable, below] :
       {std::pair("POCL_CACHE_DIR", ""), {"XDG_CACHE_HOME", "/pocl/kcache"}, {"HOME", "/.cache/pocl/kcache"}})
    if (const char* value = std::getenv(variable); value && *value) return std::string(value) + below;
  return "/tmp/pocl/kcache";
}

// Or could be made so. PoCL loads its kernels from there as libraries.
bool is_usable(fs::path folder) {
  while (::access(folder.c_str(), F_OK) && errno == ENOENT && folder.has_relative_path())
    folder = folder.parent_path();
  struct statvfs mount {};
  return ::access(folder.c_str(), W_OK | X_OK) == 0 && ::statvfs(folder.c_str(), &mount) == 0 &&
         !(mount.f_flag & ST_NOEXEC);
}

}  // namespace

std::optional<std::string> provide_pocl_cache() {
  const fs::path usual = fs::absolute(pocls_own_choice());
  if (is_usable(usual)) return std::nullopt;
  try {
    const fs::path spare = default_socket().replace_filename("pocl");
    if (is_usable(spare) && ::setenv("POCL_CACHE_DIR", spare.c_str(), 1) == 0) return std::nullopt;
  } catch (const Error&) {
    // There is no private folder either.
  }
  return fmt::format("PoCL cannot keep programs in {}; set XDG_CACHE_HOME to a folder that it can write",
                     printable(usual.native()));
}

}  // namespace lull::daemon::opencl
