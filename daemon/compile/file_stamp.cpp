#include "daemon/compile/file_stamp.hpp"

#include <sys/stat.h>

namespace lull::daemon {

FileStamp FileStamp::of(const std::filesystem::path& file) {
  struct stat status {};
  if (::stat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  return {.device = status.st_dev,
          .inode = status.st_ino,
          .size = std::uint64_t(status.st_size),
          .changed =
              std::chrono::seconds(status.st_ctim.tv_sec) + std::chrono::nanoseconds(status.st_ctim.tv_nsec),
          .exists = true};
}

bool FileStamp::is_too_recent_to_trust() const {
  constexpr std::chrono::seconds coarsest_file_time{2};
  return changed + coarsest_file_time > std::chrono::system_clock::now().time_since_epoch();
}

}  // namespace lull::daemon
