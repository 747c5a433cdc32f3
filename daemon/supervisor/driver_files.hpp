// What the files of a machine tell about its drivers, with none of them loaded. `environment` is a child's.
#pragma once

#include <filesystem>

#include "proto/environment.hpp"

namespace lull::daemon {

// The libraries that OpenCL's loader would enter.
std::vector<std::string> opencl_drivers(const Environment& environment);

// Variables with which a child enters only these.
Environment only_opencl_drivers(const std::vector<std::string>& libraries);

// Those that change when a driver is installed, or a card comes or goes.
std::vector<std::filesystem::path> telltale_files(const Environment& environment);

// Differs once any of them has changed.
std::string state_of(const std::vector<std::filesystem::path>& files);

}  // namespace lull::daemon
