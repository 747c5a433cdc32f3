#pragma once

#include <filesystem>
#include <string_view>

namespace lull::test {

// A new, empty folder, removed with all that is in it.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  ~Scratch();

  const std::filesystem::path& path() const { return path_; }

  // Makes folders as needed, and returns the file's full path.
  std::filesystem::path write(const std::filesystem::path& name, std::string_view content) const;

 private:
  std::filesystem::path path_;
};

// The folder that holds bin, lib and share, in the build tree or a copy of it.
std::filesystem::path prefix();

}  // namespace lull::test
