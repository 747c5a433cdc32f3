// A map is a read, and an unmap a write. Their end on the host is the program's own memory for
// CL_MEM_USE_HOST_PTR, the buffer itself on a device that works on host memory, and otherwise pinned memory.

#include "client/opencl/entry.hpp"
#include "client/opencl/image_format.hpp"
#include "client/opencl/operand.hpp"

namespace lull::icd {
namespace {

// Pinning is slow, so an object keeps room for all of itself unless that is far more than what is mapped.
bool deserves_whole_room(const Operand& operand) {
  const Memory& memory = *operand.memory;
  return (memory.traits().flags & CL_MEM_ALLOC_HOST_PTR) || operand.layout.bytes() >= memory.size() / 4;
}

Mapping place(const Queue& queue, const Operand& operand) {
  Memory& memory = *operand.memory;
  Context& context = memory.context();
  Mapping mapping{.origin = operand.origin, .layout = operand.layout};
  std::byte* whole = memory.traits().host_pointer;
  if (!whole && memory.is_buffer() && !context.has_several_devices()) whole = memory.on(0).host_address();
  if (!whole) {
    const remote::Device& worker = context.worker(queue.device_index());
    const std::scoped_lock lock(memory.mappings().mutex);
    remote::Memory& room = memory.mappings().room;
    if (!room && !deserves_whole_room(operand)) {
      mapping.room = remote::Memory::pinned(worker, operand.layout.bytes());
      mapping.address = mapping.room.host_address();
      return mapping;
    }
    if (!room) room = remote::Memory::pinned(worker, memory.size());
    whole = room.host_address();
  }
  mapping.address = whole + operand.layout.offset_of(operand.origin);
  return mapping;
}

Transfer transfer_of(Queue& queue, Memory& memory, const Mapping& mapping, bool is_write, bool is_blocking) {
  return {&queue,
          {&memory, mapping.origin, mapping.layout},
          {mapping.address, mapping.layout.row_pitch, mapping.layout.slice_pitch},
          is_write,
          is_blocking};
}

void add_open(Memory& memory, const Mapping& mapping) {
  const std::scoped_lock lock(memory.mappings().mutex);
  memory.mappings().open.push_back(mapping);
}

// Of several at one address, the latest.
Mapping take_open(Memory& memory, const void* address) {
  const std::scoped_lock lock(memory.mappings().mutex);
  std::list<Mapping>& open = memory.mappings().open;
  const auto found =
      std::find_if(open.rbegin(), open.rend(), [&](const Mapping& one) { return one.address == address; });
  if (found == open.rend()) refuse(CL_INVALID_VALUE, "{} is not a mapping of this memory object", address);
  Mapping mapping = *found;
  open.erase(std::prev(found.base()));
  return mapping;
}

void* map(Queue& queue, cl_command_type type, const Operand& operand, cl_map_flags flags, bool is_blocking,
          const Events& events) {
  const bool invalidates = flags == CL_MAP_WRITE_INVALIDATE_REGION;
  if (!invalidates && (flags & ~(CL_MAP_READ | CL_MAP_WRITE)))
    refuse(CL_INVALID_VALUE, "{:#x} is no way to map", flags);
  Memory& memory = *operand.memory;
  memory.check_host_access(flags & CL_MAP_READ, flags & ~CL_MAP_READ);

  Mapping mapping = place(queue, operand);
  mapping.writes = flags != CL_MAP_READ;
  const Access access{&memory, false};
  if (invalidates)
    queue.enqueue({type, events, {}, is_blocking});
  else
    queue.enqueue({type, events, {&access, 1}, is_blocking},
                  [read = transfer_of(queue, memory, mapping, false, is_blocking),
                   room = mapping.room](bool may_wait) { return read(may_wait); });
  add_open(memory, mapping);
  return mapping.address;
}

void* map_range(cl_command_queue handle, cl_mem buffer, cl_bool is_blocking, cl_map_flags flags,
                size_t offset, size_t bytes, cl_uint count, const cl_event* awaited, cl_event* event) {
  auto& queue = checked<Queue>(handle);
  const Operand operand = Operand::range(queue, buffer, offset, bytes);
  if (bytes == 0) refuse(CL_INVALID_VALUE, "there is nothing to map");
  return map(queue, CL_COMMAND_MAP_BUFFER, operand, flags, is_blocking, {count, awaited, event});
}

void* map_pixels(cl_command_queue handle, cl_mem image, cl_bool is_blocking, cl_map_flags flags,
                 const size_t* origin, const size_t* region, size_t* row_pitch, size_t* slice_pitch,
                 cl_uint count, const cl_event* awaited, cl_event* event) {
  auto& queue = checked<Queue>(handle);
  const Operand operand = Operand::pixels(queue, image, origin, region);
  const cl_mem_object_type type = operand.memory->traits().type;
  if (!row_pitch || (!slice_pitch && has_slices(type)))
    refuse(CL_INVALID_VALUE, "there is no room for a pitch");
  *row_pitch = operand.memory->traits().shape.image_row_pitch;
  if (slice_pitch) *slice_pitch = slice_pitch_of(type, operand.layout);
  return map(queue, CL_COMMAND_MAP_IMAGE, operand, flags, is_blocking, {count, awaited, event});
}

void unmap(cl_command_queue handle, cl_mem object, void* address, cl_uint count, const cl_event* awaited,
           cl_event* event) {
  auto& queue = checked<Queue>(handle);
  auto& memory = checked_in<Memory>(queue.context(), object);
  const Mapping mapping = take_open(memory, address);
  const bool writes = mapping.writes;
  const Access access{&memory, true};
  const auto work = [write = transfer_of(queue, memory, mapping, true, false), writes,
                     room = mapping.room](bool may_wait) {
    remote::Queue& stream = write.queue->stream();
    std::optional<remote::Job> job = writes ? write(may_wait) : stream.mark();
    if (job && room) run_when_ended({&stream, *job}, [room] {});
    return job;
  };
  try {
    queue.enqueue({CL_COMMAND_UNMAP_MEM_OBJECT, {count, awaited, event}, {&access, writes ? 1U : 0U}}, work);
  } catch (const std::exception&) {
    add_open(memory, mapping);
    throw;
  }
}

}  // namespace

void add_mapping_calls(cl_icd_dispatch& table) {
  LULL_ENTRY(clEnqueueMapBuffer, map_range);
  LULL_ENTRY(clEnqueueMapImage, map_pixels);
  LULL_ENTRY(clEnqueueUnmapMemObject, unmap);
}

}  // namespace lull::icd
