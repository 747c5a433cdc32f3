#pragma once

#include "daemon/device/opencl/driver.hpp"

namespace lull::daemon::opencl {

// What the objects of one device share.
struct Context {
  explicit Context(cl_device_id device);

  // In order, and profiled.
  Owned<cl_command_queue> new_queue() const;

  // Sleeps until a command of the `chores` queue has ended, and releases its event.
  void finish_chore(cl_event event) const;

  cl_device_id device;
  bool is_cpu;
  bool waits_by_spinning;
  std::size_t sub_buffer_alignment;
  Owned<cl_context> handle;
  Owned<cl_command_queue> chores;
};

// Throws `device_lost` if the command failed.
bool has_ended(cl_event event);
void wait_until_ended(cl_event event);

}  // namespace lull::daemon::opencl
