#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "proto/descriptor.hpp"

namespace lull::daemon::opencl {

// A program's options for the compiler, changed only so that its paths mean the same from a worker. They stay
// the same from run to run, so the driver's own cache works as it does for the program.
class BuildOptions {
 public:
  BuildOptions(std::string_view options, const std::filesystem::path& directory, bool has_includes);

  const std::string& text() const { return text_; }
  // Those named by -I.
  const std::vector<std::filesystem::path>& folders() const { return folders_; }

 private:
  void add_folder(const std::filesystem::path& folder);

  std::string text_;
  std::vector<std::filesystem::path> folders_;
  std::vector<Descriptor> open_folders_;
};

}  // namespace lull::daemon::opencl
