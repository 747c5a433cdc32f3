#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>

namespace lull::daemon {

// Tells, for the price of one system call, whether a file is still what it was.
struct FileStamp {
  std::uint64_t device = 0;
  std::uint64_t inode = 0;
  std::uint64_t size = 0;
  std::chrono::nanoseconds changed{};  // unlike the modification time, no program can set it back
  bool exists = false;                 // as a regular file

  static FileStamp of(const std::filesystem::path& file);

  // File times are coarse, so a file that has just changed can change again and keep its stamp.
  bool is_too_recent_to_trust() const;

  bool operator==(const FileStamp&) const = default;
};

}  // namespace lull::daemon
