#pragma once

#include <sys/types.h>

#include <filesystem>
#include <lull/error.hpp>
#include <optional>

#include "proto/descriptor.hpp"

namespace lull::daemon {

// The listening socket: systemd's, or one that a lock makes this daemon's alone.
class Listener {
 public:
  // Returns nothing unless systemd has passed us a socket.
  static std::optional<Listener> inherit();
  // Returns nothing if another daemon has the path. The socket appears there only once it accepts.
  static std::optional<Listener> claim(const std::filesystem::path& path);

  int descriptor() const { return socket_.get(); }
  const std::filesystem::path& path() const { return path_; }

  // Nothing, with errno set, if nobody waits or descriptors have run out.
  Descriptor accept() const;

  static void refuse(const Descriptor& client, const Error& reason);
  // For a daemon that cannot serve. systemd would start it again and again for a client that is left waiting.
  void turn_away(const Error& reason) const;

  // Lets the next daemon have the path, and removes the socket unless it is systemd's.
  void withdraw();

 private:
  std::filesystem::path path_;
  ino_t inode_ = 0;  // of the file that we made
  Descriptor lock_;
  Descriptor socket_;
};

}  // namespace lull::daemon
