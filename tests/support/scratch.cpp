#include "tests/support/scratch.hpp"

#include <cstdlib>
#include <fstream>

#include "proto/fail.hpp"

namespace lull::test {

Scratch::Scratch() {
  std::string name = std::filesystem::temp_directory_path() / "lull-test-XXXXXX";
  if (!::mkdtemp(name.data())) fail_with_errno("make a scratch folder");
  path_ = name;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path Scratch::write(const std::filesystem::path& name, std::string_view content) const {
  std::filesystem::path file = path_ / name;
  std::filesystem::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << content;
  return file;
}

std::filesystem::path prefix() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
}

}  // namespace lull::test
