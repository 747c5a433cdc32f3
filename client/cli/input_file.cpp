#include "client/cli/input_file.hpp"

#include <fcntl.h>

#include "proto/fail.hpp"
#include "proto/files.hpp"
#include "proto/limits.hpp"

namespace lull::cli {

InputFile::InputFile(std::filesystem::path path) : path_(std::move(path)) {
  std::error_code is_no_plain_file;
  size_ = std::filesystem::file_size(path_, is_no_plain_file);
  // Files in /proc claim to be empty. Content that is held here needs as much room again when it is read.
  if (is_no_plain_file || size_ == 0) {
    content_ = read_file(path_, max_host_bytes() / 2);
    size_ = content_.size();
  } else {
    file_ = Descriptor(::open(path_.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file_) refuse(std::generic_category().message(errno));
  }
}

void InputFile::read(std::span<std::byte> to) {
  while (!to.empty()) {
    const ssize_t count = file_ ? TEMP_FAILURE_RETRY(::read(file_.get(), to.data(), to.size()))
                                : content_.copy(reinterpret_cast<char*>(to.data()), to.size(), position_);
    if (count < 0) refuse(std::generic_category().message(errno));
    if (count == 0) refuse("it is truncated");
    position_ += count;
    to = to.subspan(count);
  }
}

void InputFile::refuse(std::string_view reason) const {
  fail(ErrorCode::invalid_argument, "cannot read {}: {}", path_.string(), reason);
}

}  // namespace lull::cli
