#pragma once

#include <chrono>
#include <cstdint>
#include <lull/status.hpp>
#include <optional>
#include <string>
#include <vector>

namespace lull::cli {

using Seconds = std::chrono::duration<double>;

struct RunReport {
  std::string kernel;
  DeviceInfo device;
  std::uint64_t runs = 0;
  Seconds time{};                      // of all runs and their transfers, without compiling and files
  std::optional<Seconds> kernel_time;  // of the last run, on the device
  std::vector<std::string> outputs;
};

}  // namespace lull::cli
