#include <boost/container/small_vector.hpp>
#include <numeric>

#include "client/opencl/entry.hpp"
#include "client/opencl/kernel.hpp"
#include "client/opencl/queue.hpp"

namespace lull::icd {
namespace {

// Most launches allocate nothing.
template <class T>
using PerArgument = boost::container::small_vector<T, 32>;

// 0 if the driver chooses.
std::size_t group_of(const remote::Range& range) {
  return std::accumulate(range.local.begin(), range.local.begin() + range.dimensions, std::size_t{1},
                         std::multiplies());
}

void check_group(const remote::Range& range, const KernelCode& code, const Limits& limits) {
  for (std::size_t axis = 0; axis < range.dimensions; ++axis) {
    const std::size_t local = range.local[axis];
    if (local > limits.work_items[axis])
      refuse(CL_INVALID_WORK_ITEM_SIZE, "along axis {}, the local size {} is above the device's {}", axis,
             local, limits.work_items[axis]);
    if (local == 0 || (range.global[axis] % local && !code.takes_uneven_groups))
      refuse(CL_INVALID_WORK_GROUP_SIZE, "along axis {}, the local size {} does not divide {}", axis, local,
             range.global[axis]);
  }
  const std::size_t most = limits.understates_kernels ? limits.work_group : code.capacity->group.load();
  if (group_of(range) > most)
    refuse(CL_INVALID_WORK_GROUP_SIZE, "a group of {} is above the kernel's {}", group_of(range), most);
  const Triple& required = code.required_group;
  for (std::size_t axis = 0; required[0] && axis < required.size(); ++axis)
    if (required[axis] != (axis < range.dimensions ? range.local[axis] : 1))
      refuse(CL_INVALID_WORK_GROUP_SIZE, "the kernel requires groups of {}x{}x{}", required[0], required[1],
             required[2]);
}

bool is_empty(const remote::Range& range) { return !range.global[0] || !range.global[1] || !range.global[2]; }

remote::Range checked_range(cl_uint dimensions, const size_t* offset, const size_t* global,
                            const size_t* local, const KernelCode& code, const Limits& limits) {
  remote::Range range{.dimensions = dimensions, .global = {1, 1, 1}};
  if (dimensions < 1 || dimensions > range.global.size())
    refuse(CL_INVALID_WORK_DIMENSION, "{} is not 1, 2 or 3 dimensions", dimensions);
  for (std::size_t axis = 0; axis < dimensions; ++axis) {
    range.global[axis] = global ? global[axis] : 0;
    if (offset) range.offset[axis] = offset[axis];
    if (local) range.local[axis] = local[axis];
    if (range.global[axis] > limits.largest_index)
      refuse(CL_INVALID_GLOBAL_WORK_SIZE, "the device cannot count to {}", range.global[axis]);
    if (range.offset[axis] > limits.largest_index - range.global[axis])
      refuse(CL_INVALID_GLOBAL_OFFSET, "the device cannot count that far from {}", range.offset[axis]);
  }
  if (is_empty(range) && limits.is_version_1) refuse(CL_INVALID_GLOBAL_WORK_SIZE, "the range is empty");
  if (is_empty(range)) return range;
  if (range.local == Triple{} && !limits.is_version_1) range.local = code.required_group;
  if (range.local != Triple{} || code.required_group[0]) check_group(range, code, limits);
  return range;
}

void gather_accesses(const Kernel& kernel, const Device& device, PerArgument<Access>& accesses) {
  for (const KernelArgument& argument : kernel.arguments()) {
    const auto index = &argument - kernel.arguments().data();
    if (!argument.is_set)
      refuse(CL_INVALID_KERNEL_ARGS, "argument {} of {} has not been set", index, kernel.description().name);
    if (!argument.memory) continue;
    if (argument.memory_life.expired())
      refuse(CL_INVALID_KERNEL_ARGS, "argument {} of {} has been released", index, kernel.description().name);
    argument.memory->check_alignment(device);
    accesses.push_back(
        {argument.memory, argument.may_write && !(argument.memory->traits().flags & CL_MEM_READ_ONLY)});
  }
}

remote::Job start(const Queue& queue, const remote::Program& program, std::size_t kernel,
                  const remote::Range& range, const std::vector<KernelArgument>& arguments) {
  if (is_empty(range)) return queue.stream().mark();
  static const auto& null_buffer = *new remote::Memory;
  PerArgument<remote::Argument> values;
  for (const KernelArgument& argument : arguments)
    values.push_back({argument.value,
                      argument.memory ? &argument.memory->on(queue.device_index()) : &null_buffer,
                      argument.local_bytes, argument.sampler});
  return queue.stream().launch(program, kernel, range, {values.data(), values.size()});
}

// Only the driver knows whether a kernel takes more than it states, and programs fall back on smaller groups
// or on the CPU if this very call fails.
void learn_capacity(Capacity& capacity, const remote::Job& job, std::size_t group, cl_ulong local_bytes) {
  if (group <= capacity.group && local_bytes <= capacity.local_bytes) return;
  job.await_acceptance();
  capacity.group = std::max(capacity.group.load(), group);
  capacity.local_bytes = std::max(capacity.local_bytes.load(), local_bytes);
}

void launch(cl_command_type type, cl_command_queue queue_handle, cl_kernel kernel_handle, cl_uint dimensions,
            const size_t* offset, const size_t* global, const size_t* local, const Events& events) {
  auto& queue = checked<Queue>(queue_handle);
  const auto& kernel = checked_in<Kernel>(queue.context(), kernel_handle);
  const KernelCode& code = kernel.on(queue.device_index());
  const Limits& limits = queue.device().limits();
  const remote::Range range = checked_range(dimensions, offset, global, local, code, limits);
  PerArgument<Access> accesses;
  gather_accesses(kernel, queue.device(), accesses);
  const cl_ulong local_bytes = kernel.local_bytes();
  const cl_ulong room = limits.understates_kernels ? limits.local_bytes : code.capacity->local_bytes.load();
  if (local_bytes > room)
    refuse(CL_OUT_OF_RESOURCES, "the arguments ask for {} bytes of local memory, and {} are left",
           local_bytes, room);

  const Command command{type, events, {accesses.data(), accesses.size()}};
  const auto at_once = [&](bool /*may_wait*/) {
    remote::Job job = start(queue, *code.program, code.index, range, kernel.arguments());
    if (!is_empty(range)) learn_capacity(*code.capacity, job, group_of(range), local_bytes);
    return job;
  };
  if (queue.try_issue(command, std::ref(at_once))) return;
  queue.hold_back(command,
                  [&queue, program = code.program, index = code.index, range, arguments = kernel.arguments()](
                      bool /*may_wait*/) { return start(queue, *program, index, range, arguments); });
}

void enqueue_range(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                   const size_t* global, const size_t* local, cl_uint count, const cl_event* awaited,
                   cl_event* event) {
  launch(CL_COMMAND_NDRANGE_KERNEL, queue, kernel, dimensions, offset, global, local,
         {count, awaited, event});
}

void enqueue_task(cl_command_queue queue, cl_kernel kernel, cl_uint count, const cl_event* awaited,
                  cl_event* event) {
  const size_t one = 1;
  launch(CL_COMMAND_TASK, queue, kernel, 1, nullptr, &one, &one, {count, awaited, event});
}

}  // namespace

void add_launch_calls(cl_icd_dispatch& table) {
  LULL_ENTRY(clEnqueueNDRangeKernel, enqueue_range);
  LULL_ENTRY(clEnqueueTask, enqueue_task);
}

}  // namespace lull::icd
