#include "client/opencl/remote/printout.hpp"

#include <fcntl.h>
#include <sys/mman.h>

#include <array>

#include "proto/fail.hpp"

namespace lull::remote {

Printout::Printout() : file_(::memfd_create("lull-printf", MFD_CLOEXEC)) {
  if (!file_ || ::fcntl(file_.get(), F_SETFL, O_APPEND)) fail_with_errno("hold what kernels print");
}

void Printout::pass_on() {
  const off_t before = passed_on_;
  std::array<char, 4096> piece;
  for (ssize_t size = 0; (size = ::pread(file_.get(), piece.data(), piece.size(), passed_on_)) > 0;) {
    const ssize_t written = TEMP_FAILURE_RETRY(::write(STDOUT_FILENO, piece.data(), size));
    // As with a driver, what cannot be written is lost.
    passed_on_ += written > 0 ? written : size;
  }
  if (passed_on_ != before)
    ::fallocate(file_.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, passed_on_);
}

}  // namespace lull::remote
