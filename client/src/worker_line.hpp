#pragma once

#include <mutex>

#include "proto/clock.hpp"
#include "proto/descriptor.hpp"
#include "proto/lull.pb.h"

namespace lull::detail {

// The socket to one worker process. One thread reads it, and any may do the rest.
class WorkerLine {
 public:
  explicit WorkerLine(Descriptor socket) : socket_(std::move(socket)) {}

  // These two return false if the worker has hung up, which may be in the middle of a frame.
  bool read_greeting(wire::Attached& attached, Descriptor& doorbell_page);
  bool read(wire::Reply& reply, Descriptor& passed) const;

  void send(const wire::Request& request, int descriptor = -1);
  void hang_up() const;

  bool hangs_up_within(Duration time) const;
  // Until its process has ended, a worker's kernels may still run.
  bool ends_within(Duration time) const;
  bool can_see_its_end() const { return bool(process_); }

 private:
  const Descriptor socket_;
  Descriptor process_;
  std::mutex sending_;
};

}  // namespace lull::detail
