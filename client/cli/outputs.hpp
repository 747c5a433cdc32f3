#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "client/cli/array.hpp"

namespace lull::cli {

// The files that a job's arrays go to. Nothing is left on disk before `save`, or if it fails.
class Outputs {
 public:
  // Throws `invalid_argument` now if the file could not be written later.
  void add(const std::filesystem::path& name, Array array);

  // Writes every file under a temporary name, and renames them when all are whole.
  void save() const;

  std::vector<std::string> names() const;

 private:
  struct Output {
    std::filesystem::path name;
    std::filesystem::path target;  // with links followed; empty for a pipe or a device, which is not replaced
    FileFormat format;
    Array array;
  };

  std::vector<Output> outputs_;
};

}  // namespace lull::cli
