#include "client/opencl/entry.hpp"
#include "client/opencl/image_format.hpp"
#include "client/opencl/memory.hpp"

namespace lull::icd {
namespace {

Triple largest_image(const Device& device, cl_mem_object_type type) {
  const auto most = [&](cl_device_info name) { return device.fact<std::size_t>(name); };
  if (type == CL_MEM_OBJECT_IMAGE1D_BUFFER) return {most(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE), 1, 1};
  const bool is_solid = type == CL_MEM_OBJECT_IMAGE3D;
  return extent_of(
      {.image_type = type,
       .image_width = most(is_solid ? CL_DEVICE_IMAGE3D_MAX_WIDTH : CL_DEVICE_IMAGE2D_MAX_WIDTH),
       .image_height = most(is_solid ? CL_DEVICE_IMAGE3D_MAX_HEIGHT : CL_DEVICE_IMAGE2D_MAX_HEIGHT),
       .image_depth = most(CL_DEVICE_IMAGE3D_MAX_DEPTH),
       .image_array_size = most(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE)});
}

void check_size(const Context& context, cl_mem_object_type type, const Triple& extent) {
  const auto takes_it = [&](const Device& device) {
    return std::ranges::equal(extent, largest_image(device, type),
                              [](std::size_t size, std::size_t most) { return size != 0 && size <= most; });
  };
  if (!context.any_device(takes_it))
    refuse(CL_INVALID_IMAGE_SIZE, "no device takes such an image of {}x{}x{}", extent[0], extent[1],
           extent[2]);
}

// With 0 for what its type does not have, as queries want it.
cl_image_desc checked_shape(const cl_image_desc* given) {
  if (!given || !is_image_type(given->image_type))
    refuse(CL_INVALID_IMAGE_DESCRIPTOR, "there is no image type");
  if (given->num_mip_levels || given->num_samples)
    refuse(CL_INVALID_IMAGE_DESCRIPTOR, "lull does not forward images with mip levels or samples");
  cl_image_desc shape = *given;
  const cl_mem_object_type type = shape.image_type;
  if (type == CL_MEM_OBJECT_IMAGE2D && shape.buffer)
    refuse(CL_INVALID_OPERATION, "lull does not forward 2D images that lie in another object");
  if ((type == CL_MEM_OBJECT_IMAGE1D_BUFFER) != (shape.buffer != nullptr))
    refuse(CL_INVALID_IMAGE_DESCRIPTOR, "a buffer goes with CL_MEM_OBJECT_IMAGE1D_BUFFER, and only then");
  if (type >= CL_MEM_OBJECT_IMAGE1D) shape.image_height = 0;
  if (type != CL_MEM_OBJECT_IMAGE3D) shape.image_depth = 0;
  if (type != CL_MEM_OBJECT_IMAGE1D_ARRAY && type != CL_MEM_OBJECT_IMAGE2D_ARRAY) shape.image_array_size = 0;
  return shape;
}

Layout checked_layout(const cl_image_desc& shape, std::size_t pixel, const void* pointer, cl_int code) {
  if (!pointer && (shape.image_row_pitch || shape.image_slice_pitch))
    refuse(code, "pitches need a host pointer");
  if (shape.image_row_pitch % pixel)
    refuse(code, "the row pitch is no multiple of a pixel's {} bytes", pixel);
  const Layout layout = layout_on_host(shape.image_type, pixel, extent_of(shape), shape.image_row_pitch,
                                       shape.image_slice_pitch, code);
  if (layout.slice_pitch % layout.row_pitch) refuse(code, "the slice pitch is no multiple of the row pitch");
  return layout;
}

void place_in_buffer(MemoryTraits& traits, const Context& context) {
  Memory& buffer = checked_in<Memory>(context, traits.shape.buffer, CL_INVALID_IMAGE_DESCRIPTOR);
  if (!buffer.is_buffer() || traits.size > buffer.size())
    refuse(CL_INVALID_IMAGE_DESCRIPTOR, "the image needs a buffer of at least {} bytes", traits.size);
  traits.flags = inherit_flags(traits.flags, buffer);
  traits.host_pointer = buffer.traits().host_pointer;
  traits.parent = &buffer;
}

cl_mem_flags access_of(cl_mem_flags flags) {
  const cl_mem_flags access = flags & (kernel_access_flags | CL_MEM_KERNEL_READ_AND_WRITE);
  return access ? access : CL_MEM_READ_WRITE;
}

// The calls of OpenCL 1.1 have another code for wrong pitches.
template <cl_int wrong_pitch>
cl_mem create_image_with(cl_context handle, const cl_mem_properties* properties, cl_mem_flags flags,
                         const cl_image_format* format, const cl_image_desc* shape, void* pointer) {
  Context& context = checked<Context>(handle);
  context.require_images();
  check_flags(flags);
  const std::size_t pixel = format ? pixel_bytes(*format) : 0;
  if (!pixel) refuse(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "there is no such image format");
  MemoryTraits traits{
      .flags = flags,
      .host_pointer = flags & CL_MEM_USE_HOST_PTR ? static_cast<std::byte*>(pointer) : nullptr,
      .format = *format,
      .shape = checked_shape(shape),
      .properties = checked_properties(properties)};
  traits.type = shape->image_type;
  check_size(context, traits.type, extent_of(*shape));
  check_host_pointer(flags, pointer);
  traits.layout = checked_layout(*shape, pixel, pointer, wrong_pitch);
  if (!shape->image_row_pitch) traits.shape.image_row_pitch = traits.layout.row_bytes();
  traits.size = traits.layout.offset_of({0, 0, traits.layout.extent[2]});
  if (shape->buffer) place_in_buffer(traits, context);
  if (!traits.flags) traits.flags = CL_MEM_READ_WRITE;
  if (!is_among(context.image_formats(access_of(traits.flags), traits.type), *format))
    refuse(CL_IMAGE_FORMAT_NOT_SUPPORTED, "no device supports channel order {:#x} with data type {:#x}",
           format->image_channel_order, format->image_channel_data_type);
  return make<Memory>(context, std::move(traits), pointer)->retain();
}

cl_mem create_image(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                    const cl_image_desc* shape, void* pointer) {
  return create_image_with<CL_INVALID_IMAGE_DESCRIPTOR>(context, nullptr, flags, format, shape, pointer);
}

cl_mem create_image_2d(cl_context context, cl_mem_flags flags, const cl_image_format* format, size_t width,
                       size_t height, size_t row_pitch, void* pointer) {
  const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, width, height, 0, 0, row_pitch};
  return create_image_with<CL_INVALID_IMAGE_SIZE>(context, nullptr, flags, format, &shape, pointer);
}

cl_mem create_image_3d(cl_context context, cl_mem_flags flags, const cl_image_format* format, size_t width,
                       size_t height, size_t depth, size_t row_pitch, size_t slice_pitch, void* pointer) {
  const cl_image_desc shape{CL_MEM_OBJECT_IMAGE3D, width, height, depth, 0, row_pitch, slice_pitch};
  return create_image_with<CL_INVALID_IMAGE_SIZE>(context, nullptr, flags, format, &shape, pointer);
}

void get_formats(cl_context handle, cl_mem_flags flags, cl_mem_object_type type, cl_uint room,
                 cl_image_format* formats, cl_uint* count) {
  Context& context = checked<Context>(handle);
  check_flags(flags & ~CL_MEM_KERNEL_READ_AND_WRITE);
  if (!is_image_type(type)) refuse(CL_INVALID_VALUE, "{:#x} is no image type", type);
  if (formats && room == 0) refuse(CL_INVALID_VALUE, "there is no room for an answer");
  give_entries(context.image_formats(access_of(flags), type), room, formats, count);
}

void get_image_info(cl_mem handle, cl_image_info name, size_t room, void* to, size_t* size) {
  const Memory& image = checked<Memory>(handle);
  if (image.is_buffer()) refuse(CL_INVALID_MEM_OBJECT, "it is a buffer, not an image");
  const cl_image_desc& shape = image.traits().shape;
  const Answer answer(room, to, size);
  switch (name) {
    case CL_IMAGE_FORMAT:
      return answer.value<cl_image_format>(image.traits().format);
    case CL_IMAGE_ELEMENT_SIZE:
      return answer.value<size_t>(image.layout().element);
    case CL_IMAGE_ROW_PITCH:
      return answer.value<size_t>(shape.image_row_pitch);
    case CL_IMAGE_SLICE_PITCH:
      return answer.value<size_t>(slice_pitch_of(shape.image_type, image.layout()));
    case CL_IMAGE_WIDTH:
      return answer.value<size_t>(shape.image_width);
    case CL_IMAGE_HEIGHT:
      return answer.value<size_t>(shape.image_height);
    case CL_IMAGE_DEPTH:
      return answer.value<size_t>(shape.image_depth);
    case CL_IMAGE_ARRAY_SIZE:
      return answer.value<size_t>(shape.image_array_size);
    case CL_IMAGE_BUFFER:
      return answer.value<cl_mem>(shape.buffer);
    case CL_IMAGE_NUM_MIP_LEVELS:
    case CL_IMAGE_NUM_SAMPLES:
      return answer.value<cl_uint>(0);
    default:
      refuse_query(name);
  }
}

}  // namespace

void add_image_calls(cl_icd_dispatch& table) {
  LULL_ENTRY(clCreateImage, create_image);
  LULL_ENTRY(clCreateImageWithProperties, create_image_with<CL_INVALID_IMAGE_DESCRIPTOR>);
  LULL_ENTRY(clCreateImage2D, create_image_2d);
  LULL_ENTRY(clCreateImage3D, create_image_3d);
  LULL_ENTRY(clGetSupportedImageFormats, get_formats);
  LULL_ENTRY(clGetImageInfo, get_image_info);
}

}  // namespace lull::icd
