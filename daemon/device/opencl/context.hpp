#pragma once

#include "daemon/device/opencl/device_clock.hpp"
#include "daemon/device/opencl/driver.hpp"

namespace lull::daemon::opencl {

// What the objects of one device share.
struct Context {
  explicit Context(cl_device_id device);

  // In order, and profiled. `priority` counts if the device has cl_khr_priority_hints.
  Owned<cl_command_queue> new_queue(cl_uint priority = 0) const;

  // Sleeps until a command of the `chores` queue has ended, and releases its event.
  void finish_chore(cl_event event) const;

  cl_device_id device;
  bool is_cpu;
  bool waits_by_spinning;
  std::size_t sub_buffer_alignment;
  std::uint64_t local_bytes;
  Owned<cl_context> handle;
  Owned<cl_command_queue> chores;
  mutable DeviceClock clock;  // for the thread that uses the streams
};

// Throws `device_lost` if the command failed.
bool has_ended(cl_event event);
void wait_until_ended(cl_event event);

}  // namespace lull::daemon::opencl
