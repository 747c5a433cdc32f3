#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "proto/descriptor.hpp"

namespace lull::cli {

// A file or a pipe of known size, read from start to end. Every failure is an `invalid_argument` that names
// it.
class InputFile {
 public:
  explicit InputFile(std::filesystem::path path);

  std::uint64_t remaining() const { return size_ - position_; }

  // Fills all of `to`.
  void read(std::span<std::byte> to);

  [[noreturn]] void refuse(std::string_view reason) const;

 private:
  std::filesystem::path path_;
  Descriptor file_;
  std::string content_;  // instead of `file_`, where the size shows only at the end
  std::uint64_t size_ = 0;
  std::uint64_t position_ = 0;
};

}  // namespace lull::cli
