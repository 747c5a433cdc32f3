// Commands on memory objects that stay on the device.

#include <bit>

#include "client/opencl/entry.hpp"
#include "client/opencl/image_format.hpp"
#include "client/opencl/operand.hpp"

namespace lull::icd {
namespace {

// The first byte, counted from the start of the object that it lies in.
std::size_t offset_in_root(const Operand& operand) {
  std::size_t offset = operand.layout.offset_of(operand.origin);
  for (const Memory* memory = operand.memory; memory; memory = memory->traits().parent.get())
    offset += memory->traits().offset;
  return offset;
}

// Two sub-buffers may have different pitches, but the driver sees one buffer, which may not.
remote::Job copy_through_another(Queue& queue, const Operand& from, const Operand& to, const Triple& extent) {
  const auto between =
      remote::Memory::buffer(queue.context().worker(queue.device_index()), Layout::of(1, extent).bytes());
  queue.stream().copy(from.on(queue), {between}, extent);
  return queue.stream().copy({between}, to.on(queue), extent);
}

void copy(Queue& queue, cl_command_type type, const Operand& from, const Operand& to, const Events& events) {
  const Triple extent = (from.memory->is_buffer() ? to : from).layout.extent;
  if (extent[0] == 0) refuse(CL_INVALID_VALUE, "there is nothing to copy");
  const bool has_one_root = &from.memory->root() == &to.memory->root();
  if (has_one_root && overlap(offset_in_root(from), from.layout, offset_in_root(to), to.layout))
    refuse(CL_MEM_COPY_OVERLAP, "the source and the destination overlap");
  const std::array accesses{Access{from.memory, false}, Access{to.memory, true}};
  const bool needs_another =
      has_one_root && type == CL_COMMAND_COPY_BUFFER_RECT &&
      (from.layout.row_pitch != to.layout.row_pitch || from.layout.slice_pitch != to.layout.slice_pitch);
  queue.enqueue({type, events, accesses}, [&queue, from, to, extent, needs_another](bool /*may_wait*/) {
    if (needs_another) return copy_through_another(queue, from, to, extent);
    return queue.stream().copy(from.on(queue), to.on(queue), extent);
  });
}

void copy_range(cl_command_queue handle, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,
                size_t bytes, cl_uint count, const cl_event* awaited, cl_event* event) {
  auto& queue = checked<Queue>(handle);
  copy(queue, CL_COMMAND_COPY_BUFFER, Operand::range(queue, from, from_offset, bytes),
       Operand::range(queue, to, to_offset, bytes), {count, awaited, event});
}

void copy_rectangle(cl_command_queue handle, cl_mem from, cl_mem to, const size_t* from_origin,
                    const size_t* to_origin, const size_t* region, size_t from_row_pitch,
                    size_t from_slice_pitch, size_t to_row_pitch, size_t to_slice_pitch, cl_uint count,
                    const cl_event* awaited, cl_event* event) {
  auto& queue = checked<Queue>(handle);
  const Operand source =
      Operand::rectangle(queue, from, from_origin, region, from_row_pitch, from_slice_pitch);
  const Operand target = Operand::rectangle(queue, to, to_origin, region, to_row_pitch, to_slice_pitch);
  if (from == to && source.layout.row_pitch != target.layout.row_pitch &&
      source.layout.slice_pitch != target.layout.slice_pitch)
    refuse(CL_INVALID_VALUE, "within one buffer, the source and the destination need the same pitches");
  copy(queue, CL_COMMAND_COPY_BUFFER_RECT, source, target, {count, awaited, event});
}

void copy_pixels(cl_command_queue handle, cl_mem from, cl_mem to, const size_t* from_origin,
                 const size_t* to_origin, const size_t* region, cl_uint count, const cl_event* awaited,
                 cl_event* event) {
  auto& queue = checked<Queue>(handle);
  const Operand source = Operand::pixels(queue, from, from_origin, region);
  const Operand target = Operand::pixels(queue, to, to_origin, region);
  if (!is_among({&source.memory->traits().format, 1}, target.memory->traits().format))
    refuse(CL_IMAGE_FORMAT_MISMATCH, "the images have different formats");
  copy(queue, CL_COMMAND_COPY_IMAGE, source, target, {count, awaited, event});
}

// Where the pixels lie tightly packed in a buffer.
Operand packed(const Queue& queue, const Operand& pixels, cl_mem buffer, std::size_t offset) {
  if (pixels.memory->traits().parent.get() == buffer)
    refuse(CL_INVALID_MEM_OBJECT, "the image lies in that buffer");
  return Operand::range(queue, buffer, offset,
                        Layout::of(pixels.layout.element, pixels.layout.extent).bytes());
}

void copy_to_buffer(cl_command_queue handle, cl_mem image, cl_mem buffer, const size_t* origin,
                    const size_t* region, size_t offset, cl_uint count, const cl_event* awaited,
                    cl_event* event) {
  auto& queue = checked<Queue>(handle);
  const Operand pixels = Operand::pixels(queue, image, origin, region);
  copy(queue, CL_COMMAND_COPY_IMAGE_TO_BUFFER, pixels, packed(queue, pixels, buffer, offset),
       {count, awaited, event});
}

void copy_to_image(cl_command_queue handle, cl_mem buffer, cl_mem image, size_t offset, const size_t* origin,
                   const size_t* region, cl_uint count, const cl_event* awaited, cl_event* event) {
  auto& queue = checked<Queue>(handle);
  const Operand pixels = Operand::pixels(queue, image, origin, region);
  copy(queue, CL_COMMAND_COPY_BUFFER_TO_IMAGE, packed(queue, pixels, buffer, offset), pixels,
       {count, awaited, event});
}

struct Pattern {
  std::array<std::byte, sizeof(cl_double16)> bytes{};
  std::size_t size = 0;
};

void fill(Queue& queue, cl_command_type type, const Operand& to, const Pattern& pattern,
          const Events& events) {
  const Access access{to.memory, true};
  queue.enqueue({type, events, {&access, 1}}, [&queue, to, pattern](bool /*may_wait*/) {
    if (to.layout.extent[0] == 0) return queue.stream().mark();
    return queue.stream().fill(to.on(queue), to.layout.extent, {pattern.bytes.data(), pattern.size});
  });
}

void fill_range(cl_command_queue handle, cl_mem buffer, const void* from, size_t pattern_size, size_t offset,
                size_t bytes, cl_uint count, const cl_event* awaited, cl_event* event) {
  auto& queue = checked<Queue>(handle);
  const Operand to = Operand::range(queue, buffer, offset, bytes);
  Pattern pattern{.size = pattern_size};
  if (!from || !std::has_single_bit(pattern_size) || pattern_size > pattern.bytes.size())
    refuse(CL_INVALID_VALUE, "a pattern has 1, 2, 4 and so on up to {} bytes", pattern.bytes.size());
  if (offset % pattern_size || bytes % pattern_size)
    refuse(CL_INVALID_VALUE, "the offset and the size have to be multiples of the pattern's {} bytes",
           pattern_size);
  std::memcpy(pattern.bytes.data(), from, pattern_size);
  fill(queue, CL_COMMAND_FILL_BUFFER, to, pattern, {count, awaited, event});
}

void fill_pixels(cl_command_queue handle, cl_mem image, const void* colour, const size_t* origin,
                 const size_t* region, cl_uint count, const cl_event* awaited, cl_event* event) {
  auto& queue = checked<Queue>(handle);
  const Operand to = Operand::pixels(queue, image, origin, region);
  if (!colour) refuse(CL_INVALID_VALUE, "the colour is null");
  Pattern pattern{.size = sizeof(cl_float4)};
  const bool is_depth = to.memory->traits().format.image_channel_order == CL_DEPTH;
  std::memcpy(pattern.bytes.data(), colour, is_depth ? sizeof(cl_float) : pattern.size);
  fill(queue, CL_COMMAND_FILL_IMAGE, to, pattern, {count, awaited, event});
}

void migrate(cl_command_queue handle, cl_uint object_count, const cl_mem* objects,
             cl_mem_migration_flags flags, cl_uint count, const cl_event* awaited, cl_event* event) {
  auto& queue = checked<Queue>(handle);
  if (!objects || object_count == 0) refuse(CL_INVALID_VALUE, "there are no memory objects");
  if (flags & ~(CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED))
    refuse(CL_INVALID_VALUE, "{:#x} has bits that are no migration flags", flags);
  std::vector<Access> accesses;
  for (cl_mem object : std::span(objects, object_count))
    accesses.push_back({&checked_in<Memory>(queue.context(), object), false});
  if (flags & CL_MIGRATE_MEM_OBJECT_HOST) accesses.clear();
  queue.enqueue({CL_COMMAND_MIGRATE_MEM_OBJECTS, {count, awaited, event}, accesses});
}

}  // namespace

void add_copy_calls(cl_icd_dispatch& table) {
  LULL_ENTRY(clEnqueueCopyBuffer, copy_range);
  LULL_ENTRY(clEnqueueCopyBufferRect, copy_rectangle);
  LULL_ENTRY(clEnqueueCopyImage, copy_pixels);
  LULL_ENTRY(clEnqueueCopyImageToBuffer, copy_to_buffer);
  LULL_ENTRY(clEnqueueCopyBufferToImage, copy_to_image);
  LULL_ENTRY(clEnqueueFillBuffer, fill_range);
  LULL_ENTRY(clEnqueueFillImage, fill_pixels);
  LULL_ENTRY(clEnqueueMigrateMemObjects, migrate);
}

}  // namespace lull::icd
