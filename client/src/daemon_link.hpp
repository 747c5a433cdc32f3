#pragma once

#include <filesystem>
#include <lull/status.hpp>
#include <mutex>
#include <optional>

#include "proto/descriptor.hpp"
#include "proto/lull.pb.h"

namespace lull::detail {

// A connection to the supervisor. One thread at a time uses it.
class DaemonLink {
 public:
  // All that the environment has a say in, as it was when the client first connected.
  struct Route {
    std::filesystem::path path;  // empty until a daemon is found
    bool is_named = false;
    bool may_start = false;
    wire::Hello hello;
  };

  // Connects and says hello. With `may_start`, and unless LULL_SOCKET is set, starts a daemon if none runs.
  DaemonLink(wire::Hello hello, bool may_start);

  // Connects only, for a daemon of any version.
  DaemonLink();

  // Does not connect.
  explicit DaemonLink(Route route) : route_(std::move(route)) {}

  // Connects anew, and says hello with this choice of device.
  void dial(const std::string& device);
  void disconnect() { replace_socket({}); }
  bool is_connected() const { return bool(socket_); }

  const Route& route() const { return route_; }
  const std::filesystem::path& path() const { return path_; }
  const Devices& devices() const { return devices_; }
  std::uint64_t most_host_bytes() const { return most_host_bytes_; }
  // A wire::cl::Platforms, if the hello asked for it.
  const std::string& platforms() const { return platforms_; }

  // Throws the failure that the daemon answers with. Returns nothing if it hangs up instead.
  std::optional<wire::Reply> try_ask(const wire::Request& request, Descriptor* descriptor = nullptr);
  wire::Reply ask(const wire::Request& request, Descriptor* descriptor = nullptr);

  // Waits for the daemon to say why a worker's socket has closed.
  Error reason_for_loss();

  // Makes a pending call return, and later ones fail. Any thread may do this.
  void hang_up();

 private:
  void replace_socket(Descriptor socket);
  bool try_connect();
  bool try_connect_to(const std::filesystem::path& path);
  [[noreturn]] void fail_to_connect() const;
  std::optional<wire::Reply> read(Descriptor* descriptor);

  Route route_;
  std::filesystem::path path_;  // the last that was tried
  std::mutex replacing_;
  bool has_hung_up_ = false;
  Descriptor socket_;
  Devices devices_;
  std::string platforms_;
  std::uint64_t most_host_bytes_ = 0;
};

DeviceInfo from_wire(const wire::Device& device);
Devices from_wire(const wire::Devices& devices);

}  // namespace lull::detail
