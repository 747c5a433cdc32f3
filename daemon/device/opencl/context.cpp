#include "daemon/device/opencl/context.hpp"

#include <CL/cl_ext.h>

#include <thread>

#include "daemon/device/opencl/platforms.hpp"
#include "daemon/schedule/polling.hpp"

namespace lull::daemon::opencl {
namespace {

[[noreturn]] void fail_as_crashed(cl_int status) {
  fail(ErrorCode::device_lost,
       "a kernel crashed, most likely by reaching outside its arrays (OpenCL error {})", status);
}

}  // namespace

Context::Context(cl_device_id device)
    : device(device),
      is_cpu(opencl::is_cpu(device)),
      waits_by_spinning(is_nvidia(device)),
      sub_buffer_alignment(device_info<cl_uint>(device, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8),
      local_bytes(device_info<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE)),
      handle(create("create an OpenCL context", driver().clCreateContext, nullptr, 1, &device, nullptr,
                    nullptr)),
      chores(new_queue()) {}

Owned<cl_command_queue> Context::new_queue(cl_uint priority) const {
  if (priority && device_info<std::string>(device, CL_DEVICE_EXTENSIONS).find("cl_khr_priority_hints") !=
                      std::string::npos) {
    // Of OpenCL 2.0, which the extension requires and a loader need not have.
    using Create = cl_command_queue(cl_context, cl_device_id, const cl_ulong*, cl_int*);
    const std::array<cl_ulong, 5> properties{CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE,
                                             CL_QUEUE_PRIORITY_KHR, priority, 0};
    return create("create a queue", driver().library.find<Create>("clCreateCommandQueueWithProperties"),
                  handle.get(), device, properties.data());
  }
  return create("create a queue", driver().clCreateCommandQueue, handle.get(), device,
                CL_QUEUE_PROFILING_ENABLE);
}

void Context::finish_chore(cl_event event) const {
  const Owned<cl_event> owner(event);
  check(driver().clFlush(chores.get()), "flush a queue");
  if (!waits_by_spinning) return wait_until_ended(event);
  for (const TimePoint start = Clock::now(); !has_ended(event);)
    std::this_thread::sleep_until(next_poll(Clock::now(), start));
}

bool has_ended(cl_event event) {
  cl_int state = CL_QUEUED;
  const cl_int status =
      driver().clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, nullptr);
  if (status != CL_SUCCESS || state < 0) fail_as_crashed(status ? status : state);
  // A status query alone is no synchronization point.
  if (state == CL_COMPLETE) wait_until_ended(event);
  return state == CL_COMPLETE;
}

void wait_until_ended(cl_event event) {
  if (const cl_int status = driver().clWaitForEvents(1, &event)) fail_as_crashed(status);
}

}  // namespace lull::daemon::opencl
