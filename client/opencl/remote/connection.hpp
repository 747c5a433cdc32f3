#pragma once

#include <list>

#include "client/opencl/remote/printout.hpp"
#include "client/opencl/remote/track.hpp"

namespace lull::wire::cl {
class Reply;
class Request;
}  // namespace lull::wire::cl

namespace lull::remote {

// Changes whenever a worker reports progress or is lost, and when a Watcher is woken.
inline std::atomic<std::uint32_t> progress = 0;

// What a binary must have been made for.
std::string identity_of(const DeviceDescription& device);

// What all objects of one Device share. Its locks come after a queue's, and before the core's.
class Connection {
 public:
  explicit Connection(const DeviceDescription& device);

  // Blocks. Throws the worker's failure.
  wire::cl::Reply call(const wire::cl::Request& request, int descriptor = -1);
  void throw_if_unusable() const {
    core->throw_if_inherited();
    session.link().throw_if_lost();
  }

  // Memory that the worker knows: of the device, or else of the host. May block.
  std::unique_ptr<detail::Allocation> allocate(std::size_t bytes, bool on_device);

  // An idle track for the caller alone, until its lane is returned to the session. May block.
  Track& borrow_track(detail::LaneKind kind);
  std::vector<Track*> tracks();

  // Has the worker send kernels' output to `printout`. Blocks the first time.
  void start_printing();

  const DeviceDescription description;
  const std::shared_ptr<detail::Core> core;
  detail::Session& session;

  std::mutex finishing;  // guards the tracks' epilogues, and `printout`
  Printout printout;
  std::atomic<std::size_t> staged_bytes = 0;

  // By address. The core's lock guards it.
  std::map<const std::byte*, const detail::Allocation*> pinned;

 private:
  std::once_flag has_started_printing_;
  std::list<Track> tracks_;  // the core's lock guards it
};

}  // namespace lull::remote
