#pragma once

#include <map>

#include "daemon/device/device.hpp"
#include "daemon/device/opencl/context.hpp"

namespace lull::daemon::opencl {

// Enqueues the records of opencl_records.hpp on one queue, and returns their events. Whatever the driver
// dislikes refuses just that command: a device that has faulted says so through its events.
class ForwardedCommands {
 public:
  ForwardedCommands(const Context& context, cl_command_queue queue) : context_(context), queue_(queue) {}

  // Without that, the commands from here on return null.
  void want_events(bool wants) { wants_events_ = wants; }

  Owned<cl_event> launch(const Launch& launch);
  Owned<cl_event> copy(const Range& from, const Range& to, const BoxRecord& box) const;
  Owned<cl_event> fill(const Range& to, const FillRecord& fill) const;

 private:
  template <class Enqueue, class... Arguments>
  Owned<cl_event> enqueue(Enqueue function, Arguments... arguments) const;
  Owned<cl_event> copy_rectangle(const Range& from, const Range& to, const BoxRecord& box) const;
  void set_argument(cl_kernel kernel, cl_uint index, ArgumentKind kind, const LaunchArgument& argument);
  cl_sampler sampler_for(const SamplerSlot& slot);

  const Context& context_;
  cl_command_queue queue_;
  bool wants_events_ = true;
  std::map<std::array<cl_uint, 3>, Owned<cl_sampler>> samplers_;
};

}  // namespace lull::daemon::opencl
