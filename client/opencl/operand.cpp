#include "client/opencl/operand.hpp"

namespace lull::icd {
namespace {

Memory& checked_buffer(const Queue& queue, cl_mem handle) {
  auto& buffer = checked_in<Memory>(queue.context(), handle);
  if (!buffer.is_buffer()) refuse(CL_INVALID_MEM_OBJECT, "it is an image, not a buffer");
  buffer.check_alignment(queue.device());
  return buffer;
}

}  // namespace

Operand Operand::range(const Queue& queue, cl_mem buffer, std::size_t offset, std::size_t bytes) {
  Memory& memory = checked_buffer(queue, buffer);
  check_range(offset, bytes, memory.size());
  return {&memory, {offset, 0, 0}, {1, {bytes, 1, 1}, bytes, bytes}};
}

Operand Operand::rectangle(const Queue& queue, cl_mem buffer, const size_t* origin, const size_t* region,
                           std::size_t row_pitch, std::size_t slice_pitch) {
  const Operand operand{&checked_buffer(queue, buffer), origin_from(origin),
                        Layout::of_rectangle(extent_from(region), row_pitch, slice_pitch)};
  check_range(operand.layout.offset_of(operand.origin), operand.layout.bytes(), operand.memory->size());
  return operand;
}

Operand Operand::pixels(const Queue& queue, cl_mem image, const size_t* origin, const size_t* region) {
  auto& memory = checked_in<Memory>(queue.context(), image);
  if (memory.is_buffer()) refuse(CL_INVALID_MEM_OBJECT, "it is a buffer, not an image");
  if (!queue.device().fact<cl_bool>(CL_DEVICE_IMAGE_SUPPORT))
    refuse(CL_INVALID_OPERATION, "{} does not support images", queue.device().name());
  Operand operand{&memory, origin_from(origin), memory.layout()};
  operand.layout.extent = extent_from(region);
  check_box(operand.origin, operand.layout.extent, memory.layout().extent);
  return operand;
}

remote::Location Operand::on(const Queue& queue) const {
  const remote::Memory& copy = memory->on(queue.device_index());
  const bool has_pitches = memory->is_buffer() && (layout.extent[1] > 1 || layout.extent[2] > 1);
  if (has_pitches) return {copy, origin, layout.row_pitch, layout.slice_pitch};
  return {copy, memory->is_buffer() ? Triple{layout.offset_of(origin), 0, 0} : origin};
}

std::optional<remote::Job> Transfer::operator()(bool may_wait) const {
  remote::Queue& stream = queue->stream();
  const remote::Location on_device = operand.on(*queue);
  const Triple& extent = operand.layout.extent;
  if (extent[0] == 0) return stream.mark();
  const bool blocks = is_blocking || stream.would_block(on_device, on_host, extent, is_write);
  if (blocks && !may_wait) return std::nullopt;
  return is_write ? stream.write(on_host, on_device, extent, blocks)
                  : stream.read(on_device, on_host, extent, blocks);
}

}  // namespace lull::icd
