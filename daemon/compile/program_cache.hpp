#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>

#include "daemon/compile/compiler.hpp"

namespace lull::daemon {

// Past either, the programs that were used longest ago are dropped.
struct CacheLimits {
  std::size_t memory_bytes = std::size_t(64) << 20;
  std::size_t disk_bytes = std::size_t(256) << 20;
};

// Compiles a source only when it, its options, a header that it reaches or the compiler has changed.
// Any thread may call it, and several processes may share the folder.
class ProgramCache {
 public:
  // `compiler` must outlive the cache. If `folder` is empty or cannot be written, only memory is used.
  ProgramCache(const Compiler& compiler, std::filesystem::path folder, CacheLimits limits = {});
  ~ProgramCache();

  // Throws what the compiler throws. Failures are not kept.
  std::shared_ptr<const Binary> get(const Source& source);

 private:
  class State;
  std::unique_ptr<State> state_;
};

// systemd's CACHE_DIRECTORY, $XDG_CACHE_HOME/lull or ~/.cache/lull; empty if none of them is set.
std::filesystem::path default_cache_folder();

}  // namespace lull::daemon
