#pragma once

#include <atomic>
#include <filesystem>
#include <optional>

#include "daemon/compile/compiler.hpp"
#include "daemon/compile/hash.hpp"

namespace lull::daemon {

// Binaries in a folder that threads and processes share without locks. A damaged entry is a miss, and a
// folder that cannot be written costs one warning.
class DiskCache {
 public:
  DiskCache(std::filesystem::path folder, std::size_t max_bytes)
      : folder_(std::move(folder)), max_bytes_(max_bytes) {}

  std::optional<Binary> find(const Hash& key) const;
  void store(const Hash& key, const Binary& binary);

 private:
  std::filesystem::path file_of(const Hash& key) const;
  void write(const std::filesystem::path& file, std::string_view content) const;
  void trim() const;

  std::filesystem::path folder_;
  std::size_t max_bytes_;
  std::atomic_flag has_warned_;
};

}  // namespace lull::daemon
