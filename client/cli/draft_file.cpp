#include "client/cli/draft_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cstdlib>

namespace lull::cli {
namespace {

// What writing the file in place would have given it.
mode_t permissions_for(const std::filesystem::path& target) {
  struct stat old {};
  if (::stat(target.c_str(), &old) == 0) return old.st_mode & ACCESSPERMS;
  const mode_t mask = ::umask(0);
  ::umask(mask);
  return DEFFILEMODE & ~mask;
}

}  // namespace

DraftFile::DraftFile(std::filesystem::path target)
    : target_(std::move(target)),
      path_(target_.parent_path() / ".lull-XXXXXX"),
      file_(checked(::mkostemp(path_.data(), O_CLOEXEC))) {
  // This fails, and does no harm, on file systems that keep no permissions.
  ::fchmod(file_.get(), permissions_for(target_));
}

DraftFile::~DraftFile() {
  if (!path_.empty()) ::unlink(path_.c_str());
}

void DraftFile::publish() {
  std::filesystem::rename(path_, target_);
  path_.clear();
}

}  // namespace lull::cli
