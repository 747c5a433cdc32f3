#pragma once

#include <cerrno>
#include <filesystem>
#include <system_error>

#include "proto/descriptor.hpp"

namespace lull::cli {

// Passes on the result of a system call, or throws its errno.
template <class Result>
Result checked(Result result) {
  if (result < 0) throw std::system_error(errno, std::generic_category());
  return result;
}

// A hidden file beside `target` that either replaces it or is removed. Failures throw std::system_error.
class DraftFile {
 public:
  explicit DraftFile(std::filesystem::path target);
  DraftFile(const DraftFile&) = delete;
  ~DraftFile();

  const std::filesystem::path& target() const { return target_; }
  int descriptor() const { return file_.get(); }

  // Network file systems report a failed write only here.
  void close() { checked(::close(file_.release())); }

  void publish();

 private:
  std::filesystem::path target_;
  std::string path_;
  Descriptor file_;
};

}  // namespace lull::cli
