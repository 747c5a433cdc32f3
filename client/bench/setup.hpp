#pragma once

#include <filesystem>
#include <lull/status.hpp>
#include <string>

#include "client/bench/direct/driver.hpp"
#include "client/bench/process.hpp"

namespace lull::bench {

struct Settings {
  std::string device = "auto";
  Seconds case_time{0.2};  // rows scale this to what their cases need
  Seconds patience{};      // for one side of one row
};

// A folder that is removed with all that is in it.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  ~Scratch();

  std::filesystem::path operator/(const std::string& name) const { return folder_ / name; }
  std::filesystem::path write(const std::string& name, std::string_view content) const;

 private:
  std::filesystem::path folder_;
};

// What all rows share: the device, as lull and as its driver know it, and the kernels in both forms.
struct Setup : Settings {
  explicit Setup(const Settings& settings);

  // Points clients and caches at this setup's folder, and so leaves the user's alone.
  void enter() const;

  bool is_cuda() const { return address.is_cuda; }
  // Gives the file the extension of the device's language.
  std::filesystem::path write_source(const std::string& stem, std::string_view text) const;

  Scratch scratch;
  DeviceInfo chosen;
  // Ids, or empty if there is no such device.
  std::string chosen_under_opencl;
  std::string cpu;
  direct::Address address{};
  Variables driver_variables;  // what a baseline's process needs to find the device
  std::filesystem::path source;
  std::filesystem::path binary;
  double ticks_per_second = 1e9;  // of the clock in the `hold` kernel
};

// `relative` starts at the folder of this program.
std::filesystem::path installed_file(const std::filesystem::path& relative);

}  // namespace lull::bench
