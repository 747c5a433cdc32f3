#pragma once

#include <chrono>
#include <filesystem>
#include <optional>

#include "client/bench/setup.hpp"

namespace lull::bench {

// A lulld for one measurement, so that no worker holds the device while a baseline runs.
class PrivateDaemon {
 public:
  explicit PrivateDaemon(const Setup& setup, std::optional<std::chrono::seconds> keep_warm = {});
  ~PrivateDaemon();

  static std::filesystem::path socket(const Setup& setup) { return setup.scratch / "socket"; }
  // The last lines that the latest daemon logged.
  static std::string last_words(const Setup& setup);

 private:
  Process process_;
};

}  // namespace lull::bench
