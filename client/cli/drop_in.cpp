#include "client/cli/drop_in.hpp"

#include <cstdlib>
#include <string>

#include "proto/fail.hpp"

namespace lull::cli {
namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

// An .icd file that can be moved holds a bare library name.
void put_first_in_library_path(const std::string& folder) {
  if (folder.find_first_of(":;") != std::string::npos)
    fail(ErrorCode::internal, "LD_LIBRARY_PATH cannot hold {}; install lull under a path with no : or ;",
         folder);
  const std::string path = variable("LD_LIBRARY_PATH");
  if (!(path + ':').starts_with(folder + ':'))
    ::setenv("LD_LIBRARY_PATH", (path.empty() ? folder : folder + ':' + path).c_str(), 1);
}

}  // namespace

void choose_drop_in_driver(const std::filesystem::path& vendors) {
  const std::string chosen = variable("OCL_ICD_VENDORS");
  const std::string named = variable("OCL_ICD_FILENAMES");
  const bool is_nested = chosen.ends_with("/lull/vendors/");
  ::setenv("LULL_OCL_ICD_VENDORS", is_nested ? "" : chosen.c_str(), !is_nested);
  ::setenv("LULL_OCL_ICD_FILENAMES", named.c_str(), !is_nested || !named.empty());

  // Some loaders add a file's name with no slash.
  ::setenv("OCL_ICD_VENDORS", (vendors / "").c_str(), 1);
  ::unsetenv("OCL_ICD_FILENAMES");
  put_first_in_library_path(vendors);
}

}  // namespace lull::cli
