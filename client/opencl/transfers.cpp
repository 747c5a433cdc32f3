// Commands between a memory object and the program's memory.

#include "client/opencl/entry.hpp"
#include "client/opencl/image_format.hpp"
#include "client/opencl/operand.hpp"

namespace lull::icd {
namespace {

// Writes take a pointer to const.
template <class Void>
void transfer(Queue& queue, cl_command_type type, const Operand& operand, Void* pointer, std::size_t offset,
              const Layout& on_host, bool is_blocking, const Events& events) {
  constexpr bool is_write = std::is_const_v<Void>;
  if (!pointer) refuse(CL_INVALID_VALUE, "the host pointer is null");
  operand.memory->check_host_access(!is_write, is_write);
  void* const address = static_cast<std::byte*>(const_cast<void*>(pointer)) + offset;
  const Access access{operand.memory, is_write};
  queue.enqueue(
      {type, events, {&access, 1}, is_blocking},
      Transfer{&queue, operand, {address, on_host.row_pitch, on_host.slice_pitch}, is_write, is_blocking});
}

template <cl_command_type type, class Void>
void transfer_range(cl_command_queue handle, cl_mem buffer, cl_bool is_blocking, size_t offset, size_t bytes,
                    Void* pointer, cl_uint count, const cl_event* awaited, cl_event* event) {
  auto& queue = checked<Queue>(handle);
  transfer(queue, type, Operand::range(queue, buffer, offset, bytes), pointer, 0, {}, is_blocking,
           {count, awaited, event});
}

template <cl_command_type type, class Void>
void transfer_rectangle(cl_command_queue handle, cl_mem buffer, cl_bool is_blocking, const size_t* origin,
                        const size_t* host_origin, const size_t* region, size_t row_pitch, size_t slice_pitch,
                        size_t host_row_pitch, size_t host_slice_pitch, Void* pointer, cl_uint count,
                        const cl_event* awaited, cl_event* event) {
  auto& queue = checked<Queue>(handle);
  const Operand operand = Operand::rectangle(queue, buffer, origin, region, row_pitch, slice_pitch);
  const Layout on_host = Layout::of_rectangle(operand.layout.extent, host_row_pitch, host_slice_pitch);
  transfer(queue, type, operand, pointer, on_host.offset_of(origin_from(host_origin)), on_host, is_blocking,
           {count, awaited, event});
}

template <cl_command_type type, class Void>
void transfer_pixels(cl_command_queue handle, cl_mem image, cl_bool is_blocking, const size_t* origin,
                     const size_t* region, size_t row_pitch, size_t slice_pitch, Void* pointer, cl_uint count,
                     const cl_event* awaited, cl_event* event) {
  auto& queue = checked<Queue>(handle);
  const Operand operand = Operand::pixels(queue, image, origin, region);
  const Layout on_host = layout_on_host(operand.memory->traits().type, operand.layout.element,
                                        operand.layout.extent, row_pitch, slice_pitch);
  transfer(queue, type, operand, pointer, 0, on_host, is_blocking, {count, awaited, event});
}

}  // namespace

void add_transfer_calls(cl_icd_dispatch& table) {
  LULL_ENTRY(clEnqueueReadBuffer, transfer_range<CL_COMMAND_READ_BUFFER, void>);
  LULL_ENTRY(clEnqueueWriteBuffer, transfer_range<CL_COMMAND_WRITE_BUFFER, const void>);
  LULL_ENTRY(clEnqueueReadBufferRect, transfer_rectangle<CL_COMMAND_READ_BUFFER_RECT, void>);
  LULL_ENTRY(clEnqueueWriteBufferRect, transfer_rectangle<CL_COMMAND_WRITE_BUFFER_RECT, const void>);
  LULL_ENTRY(clEnqueueReadImage, transfer_pixels<CL_COMMAND_READ_IMAGE, void>);
  LULL_ENTRY(clEnqueueWriteImage, transfer_pixels<CL_COMMAND_WRITE_IMAGE, const void>);
}

}  // namespace lull::icd
