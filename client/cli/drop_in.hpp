#pragma once

#include <filesystem>

namespace lull::cli {

// Sets this process's variables so that an OpenCL loader finds only lull's driver, and keeps the
// user's own choice of drivers for the workers. Harmless if it was done before.
void choose_drop_in_driver();

// The folder whose .icd file names lull's driver, for longer than this boot. Throws if lull has been moved.
std::filesystem::path installed_vendors_folder();

// Resolves a path that is relative to this program's folder.
std::filesystem::path beside_program(const char* path);

}  // namespace lull::cli
