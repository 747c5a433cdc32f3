#pragma once

#include <filesystem>
#include <optional>

#include "proto/descriptor.hpp"

namespace lull::daemon {

// The listening socket, and the lock that makes it this daemon's alone.
class Listener {
 public:
  // Returns nothing if another daemon has the path. The socket appears there only once it accepts.
  static std::optional<Listener> claim(const std::filesystem::path& path);

  int descriptor() const { return socket_.get(); }

  // Removes the socket and lets another daemon have the path.
  void withdraw();

 private:
  std::filesystem::path path_;
  Descriptor lock_;
  Descriptor socket_;
};

}  // namespace lull::daemon
