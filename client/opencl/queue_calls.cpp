#include <CL/cl_ext_lull.h>

#include "client/opencl/entry.hpp"
#include "client/opencl/queue.hpp"

namespace lull::icd {
namespace {

static_assert(CL_QUEUE_WAIT_AUTO_LULL == static_cast<int>(Wait::automatic) &&
              CL_QUEUE_WAIT_SLEEP_LULL == static_cast<int>(Wait::block) &&
              CL_QUEUE_WAIT_YIELD_LULL == static_cast<int>(Wait::yield) &&
              CL_QUEUE_WAIT_SPIN_LULL == static_cast<int>(Wait::spin));

Wait wait_for_throttle(cl_queue_properties throttle) {
  switch (throttle) {
    case CL_QUEUE_THROTTLE_HIGH_KHR:
      return Wait::spin;
    case CL_QUEUE_THROTTLE_MED_KHR:
      return Wait::automatic;
    case CL_QUEUE_THROTTLE_LOW_KHR:
      return Wait::block;
    default:
      refuse(CL_INVALID_VALUE, "{:#x} is no throttle hint", throttle);
  }
}

void take_property(QueueSettings& settings, cl_queue_properties name, cl_queue_properties value) {
  switch (name) {
    case CL_QUEUE_PROPERTIES:
      settings.flags = value;
      return;
    case CL_QUEUE_WAIT_LULL:
      if (value > CL_QUEUE_WAIT_SPIN_LULL) refuse(CL_INVALID_VALUE, "{} is no way of waiting", value);
      settings.wait = static_cast<Wait>(value);
      return;
    case CL_QUEUE_THROTTLE_KHR:
      settings.wait = settings.wait.value_or(wait_for_throttle(value));
      return;
    case CL_QUEUE_PRIORITY_KHR:
      if (value != CL_QUEUE_PRIORITY_HIGH_KHR && value != CL_QUEUE_PRIORITY_MED_KHR &&
          value != CL_QUEUE_PRIORITY_LOW_KHR)
        refuse(CL_INVALID_VALUE, "{:#x} is no priority hint", value);
      settings.priority = value;
      return;
    case CL_QUEUE_SIZE:
      refuse(CL_INVALID_QUEUE_PROPERTIES, "lull does not forward queues on the device");
    default:
      refuse(CL_INVALID_VALUE, "{:#x} is no queue property", name);
  }
}

cl_command_queue create_queue(Context& context, std::size_t device, QueueSettings settings) {
  constexpr cl_command_queue_properties on_host =
      CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;
  if (settings.flags & ~(on_host | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT))
    refuse(CL_INVALID_VALUE, "{:#x} has bits that are no queue properties", settings.flags);
  const auto supported =
      context.devices()[device]->fact<cl_command_queue_properties>(CL_DEVICE_QUEUE_ON_HOST_PROPERTIES);
  if (const auto lacking = settings.flags & ~(supported & on_host))
    refuse(CL_INVALID_QUEUE_PROPERTIES, "the device does not support the queue properties {:#x}", lacking);
  return make<Queue>(context, device, std::move(settings))->retain();
}

cl_command_queue create_with_flags(cl_context handle, cl_device_id device,
                                   cl_command_queue_properties flags) {
  Context& context = checked<Context>(handle);
  return create_queue(context, context.index_of(device), {.flags = flags});
}

cl_command_queue create_with_properties(cl_context handle, cl_device_id device,
                                        const cl_queue_properties* list) {
  Context& context = checked<Context>(handle);
  const std::size_t index = context.index_of(device);
  QueueSettings settings{.properties = copy_properties(list)};
  for_each_property(settings.properties, CL_INVALID_VALUE,
                    [&](auto name, auto value) { take_property(settings, name, value); });
  return create_queue(context, index, std::move(settings));
}

void get_queue_info(cl_command_queue handle, cl_command_queue_info name, size_t room, void* to,
                    size_t* size) {
  const Queue& queue = checked<Queue>(handle);
  const Answer answer(room, to, size);
  switch (name) {
    case CL_QUEUE_CONTEXT:
      return answer.value<cl_context>(&queue.context());
    case CL_QUEUE_DEVICE:
      return answer.value<cl_device_id>(&queue.device());
    case CL_QUEUE_REFERENCE_COUNT:
      return answer.value<cl_uint>(queue.references());
    case CL_QUEUE_PROPERTIES:
      return answer.value<cl_command_queue_properties>(queue.settings().flags);
    case CL_QUEUE_PROPERTIES_ARRAY:
      return answer.list(queue.settings().properties);
    case CL_QUEUE_DEVICE_DEFAULT:
      return answer.value<cl_command_queue>(nullptr);
    case CL_QUEUE_SIZE:
      refuse(CL_INVALID_COMMAND_QUEUE, "only a queue on the device has a size");
    case CL_QUEUE_WAIT_LULL:
      return answer.value<cl_queue_wait_lull>(static_cast<cl_queue_wait_lull>(queue.wait_policy()));
    default:
      refuse_query(name);
  }
}

// The worker sees each job as soon as it is made.
void flush(cl_command_queue queue) { checked<Queue>(queue); }

void finish(cl_command_queue queue) {
  checked<Queue>(queue).enqueue({.type = CL_COMMAND_MARKER, .is_blocking = true});
}

template <cl_command_type type>
void enqueue_fence(cl_command_queue queue, cl_uint count, const cl_event* awaited, cl_event* event) {
  checked<Queue>(queue).enqueue({type, {count, awaited, event}});
}

void enqueue_marker(cl_command_queue queue, cl_event* event) {
  checked<Queue>(queue);
  if (!event) refuse(CL_INVALID_VALUE, "there is no room for the event");
  enqueue_fence<CL_COMMAND_MARKER>(queue, 0, nullptr, event);
}

void enqueue_barrier(cl_command_queue queue) {
  enqueue_fence<CL_COMMAND_BARRIER>(queue, 0, nullptr, nullptr);
}

void enqueue_wait(cl_command_queue queue, cl_uint count, const cl_event* awaited) {
  checked<Queue>(queue);
  if (!awaited || count == 0) refuse(CL_INVALID_VALUE, "there are no events");
  for (cl_event event : std::span(awaited, count)) checked<Event>(event);
  enqueue_fence<CL_COMMAND_BARRIER>(queue, count, awaited, nullptr);
}

}  // namespace

void add_queue_calls(cl_icd_dispatch& table) {
  LULL_ENTRY(clCreateCommandQueue, create_with_flags);
  LULL_ENTRY(clCreateCommandQueueWithProperties, create_with_properties);
  LULL_ENTRY(clRetainCommandQueue, retain_object<Queue, cl_command_queue>);
  LULL_ENTRY(clReleaseCommandQueue, release_object<Queue, cl_command_queue>);
  LULL_ENTRY(clGetCommandQueueInfo, get_queue_info);
  LULL_ENTRY(clFlush, flush);
  LULL_ENTRY(clFinish, finish);
  LULL_ENTRY(clEnqueueMarkerWithWaitList, enqueue_fence<CL_COMMAND_MARKER>);
  LULL_ENTRY(clEnqueueBarrierWithWaitList, enqueue_fence<CL_COMMAND_BARRIER>);
  LULL_ENTRY(clEnqueueMarker, enqueue_marker);
  LULL_ENTRY(clEnqueueBarrier, enqueue_barrier);
  LULL_ENTRY(clEnqueueWaitForEvents, enqueue_wait);
}

}  // namespace lull::icd
