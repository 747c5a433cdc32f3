#include "daemon/supervisor/driver_files.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "daemon/device/back_ends.hpp"

namespace lull::daemon {
namespace {

namespace fs = std::filesystem;

std::string value_of(const Environment& environment, const std::string& name) {
  for (const std::string& entry : environment)
    if (entry.starts_with(name + "=")) return entry.substr(name.size() + 1);
  return "";
}

std::vector<std::string> items_of(const std::string& list) {
  std::vector<std::string> items;
  std::istringstream stream(list);
  for (std::string item; std::getline(stream, item, ':');)
    if (!item.empty()) items.push_back(item);
  return items;
}

// A folder of .icd files, one such file, or a library.
fs::path vendors_of(const Environment& environment) {
  const fs::path chosen = value_of(environment, "OCL_ICD_VENDORS");
  const fs::path moved = value_of(environment, "OPENCL_VENDOR_PATH");
  const fs::path usual = moved.empty() ? "/etc/OpenCL/vendors" : moved;
  return chosen.empty() || chosen.extension() == ".icd" ? usual / chosen : chosen;
}

void add_listed(std::vector<std::string>& libraries, const fs::path& file) {
  std::error_code unreadable;
  std::string library;
  if (is_regular_file(file, unreadable) && std::getline(std::ifstream(file), library))
    libraries.push_back(library);
}

}  // namespace

std::vector<std::string> opencl_drivers(const Environment& environment) {
  std::vector<std::string> libraries = items_of(value_of(environment, "OCL_ICD_FILENAMES"));
  const fs::path vendors = vendors_of(environment);
  std::error_code no_folder;
  for (fs::directory_iterator file(vendors, no_folder); file != end(file); file.increment(no_folder))
    if (file->path().extension() == ".icd") add_listed(libraries, *file);
  if (vendors.extension() == ".icd") add_listed(libraries, vendors);
  if (value_of(environment, "OCL_ICD_VENDORS").empty()) libraries.emplace_back(nvidias_opencl_driver);
  std::ranges::sort(libraries);
  libraries.erase(std::unique(libraries.begin(), libraries.end()), libraries.end());
  return libraries;
}

Environment only_opencl_drivers(const std::vector<std::string>& libraries) {
  return {"OCL_ICD_VENDORS=/dev/null",
          "OCL_ICD_FILENAMES=", fmt::format("{}={}", opencl_drivers_variable, fmt::join(libraries, "\n"))};
}

std::vector<fs::path> telltale_files(const Environment& environment) {
  std::vector<fs::path> files{"/dev", "/dev/dri", "/etc/ld.so.cache", vendors_of(environment)};
  for (const fs::path folder : items_of(value_of(environment, "LD_LIBRARY_PATH")))
    files.push_back(folder / "libcuda.so.1");
  return files;
}

std::string state_of(const std::vector<fs::path>& files) {
  std::string state;
  for (const fs::path& file : files) {
    struct stat status {};
    ::stat(file.c_str(), &status);
    state += fmt::format("{} {}.{}\n", status.st_ino, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
  }
  return state;
}

}  // namespace lull::daemon
