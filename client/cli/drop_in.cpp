#include "client/cli/drop_in.hpp"

#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

#include "proto/fail.hpp"
#include "proto/rendezvous.hpp"

namespace lull::cli {
namespace {

namespace fs = std::filesystem;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

bool names_driver(const fs::path& vendors, const fs::path& driver) {
  std::string named;
  std::getline(std::ifstream(vendors / "lull.icd"), named);
  std::error_code is_missing;
  return fs::equivalent(named, driver, is_missing);
}

// An .icd file holds a whole path, so an installation that was moved needs another.
fs::path announce(const fs::path& driver) {
  fs::path vendors =
      default_socket().replace_filename(fmt::format("driver-{:x}", fs::hash_value(driver))) / "lull/vendors";
  fs::create_directories(vendors);
  const fs::path draft = vendors / fmt::format("draft-{}", ::getpid());
  if (!(std::ofstream(draft) << driver.native() << std::endl)) fail_with_errno("write " + draft.string());
  fs::rename(draft, vendors / "lull.icd");
  return vendors;
}

fs::path driver_file() {
  fs::path driver = beside_program(LULL_BIN_TO_LIB "/lull/liblull-opencl-icd.so");
  if (!fs::exists(driver))
    fail(ErrorCode::internal, "lull's OpenCL driver is missing from {}; install lull again",
         driver.parent_path().string());
  return driver;
}

fs::path vendors_folder() {
  const fs::path driver = driver_file();
  const fs::path installed = driver.parent_path() / "vendors";
  return names_driver(installed, driver) ? installed : announce(driver);
}

}  // namespace

fs::path beside_program(const char* path) {
  return fs::read_symlink("/proc/self/exe").replace_filename(path).lexically_normal();
}

fs::path installed_vendors_folder() {
  fs::path vendors = vendors_folder();
  if (vendors.parent_path() != driver_file().parent_path())
    fail(ErrorCode::internal, "lull has been moved, so its units name the wrong place; install it again");
  return vendors;
}

void choose_drop_in_driver() {
  const std::string chosen = variable("OCL_ICD_VENDORS");
  const std::string named = variable("OCL_ICD_FILENAMES");
  const bool is_nested = chosen.ends_with("/lull/vendors/");
  ::setenv("LULL_OCL_ICD_VENDORS", is_nested ? "" : chosen.c_str(), !is_nested);
  ::setenv("LULL_OCL_ICD_FILENAMES", named.c_str(), !is_nested || !named.empty());

  // Some loaders add a file's name with no slash.
  ::setenv("OCL_ICD_VENDORS", (vendors_folder() / "").c_str(), 1);
  ::unsetenv("OCL_ICD_FILENAMES");
}

}  // namespace lull::cli
