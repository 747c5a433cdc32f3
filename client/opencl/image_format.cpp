#include "client/opencl/image_format.hpp"

#include <algorithm>

namespace lull::icd {
namespace {

std::size_t channels_of(cl_channel_order order) {
  switch (order) {
    case CL_R:
    case CL_A:
    case CL_INTENSITY:
    case CL_LUMINANCE:
    case CL_DEPTH:
      return 1;
    case CL_RG:
    case CL_RA:
    case CL_Rx:
      return 2;
    case CL_RGB:
    case CL_RGx:
    case CL_sRGB:
      return 3;
    case CL_RGBA:
    case CL_BGRA:
    case CL_ARGB:
    case CL_ABGR:
    case CL_RGBx:
    case CL_sRGBA:
    case CL_sBGRA:
    case CL_sRGBx:
      return 4;
    default:
      return 0;
  }
}

}  // namespace

std::size_t pixel_bytes(const cl_image_format& format) {
  const cl_channel_order order = format.image_channel_order;
  const bool can_be_packed = order == CL_RGB || order == CL_RGBx;
  switch (format.image_channel_data_type) {
    case CL_SNORM_INT8:
    case CL_UNORM_INT8:
    case CL_SIGNED_INT8:
    case CL_UNSIGNED_INT8:
      return channels_of(order);
    case CL_SNORM_INT16:
    case CL_UNORM_INT16:
    case CL_SIGNED_INT16:
    case CL_UNSIGNED_INT16:
    case CL_HALF_FLOAT:
      return 2 * channels_of(order);
    case CL_SIGNED_INT32:
    case CL_UNSIGNED_INT32:
    case CL_FLOAT:
      return 4 * channels_of(order);
    case CL_UNORM_SHORT_565:
    case CL_UNORM_SHORT_555:
      return can_be_packed ? 2 : 0;
    case CL_UNORM_INT_101010:
      return can_be_packed ? 4 : 0;
    case CL_UNORM_INT_101010_2:
      return order == CL_RGBA ? 4 : 0;
    default:
      return 0;
  }
}

bool is_among(std::span<const cl_image_format> formats, const cl_image_format& format) {
  return std::ranges::any_of(formats, [&](const cl_image_format& other) {
    return other.image_channel_order == format.image_channel_order &&
           other.image_channel_data_type == format.image_channel_data_type;
  });
}

bool is_image_type(cl_mem_object_type type) {
  return type >= CL_MEM_OBJECT_IMAGE2D && type <= CL_MEM_OBJECT_IMAGE1D_BUFFER;
}

bool has_slices(cl_mem_object_type type) {
  return type == CL_MEM_OBJECT_IMAGE3D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY ||
         type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
}

Triple extent_of(const cl_image_desc& shape) {
  switch (shape.image_type) {
    case CL_MEM_OBJECT_IMAGE1D_ARRAY:
      return {shape.image_width, shape.image_array_size, 1};
    case CL_MEM_OBJECT_IMAGE2D:
      return {shape.image_width, shape.image_height, 1};
    case CL_MEM_OBJECT_IMAGE2D_ARRAY:
      return {shape.image_width, shape.image_height, shape.image_array_size};
    case CL_MEM_OBJECT_IMAGE3D:
      return {shape.image_width, shape.image_height, shape.image_depth};
    default:
      return {shape.image_width, 1, 1};
  }
}

Layout layout_on_host(cl_mem_object_type type, std::size_t pixel, const Triple& extent, std::size_t row_pitch,
                      std::size_t slice_pitch, cl_int code) {
  if (type != CL_MEM_OBJECT_IMAGE1D_ARRAY)
    return Layout::of(pixel, extent, row_pitch, has_slices(type) ? slice_pitch : 0, code);
  return Layout::of(pixel, extent,
                    Layout::of(pixel, {extent[0], 1, 1}, row_pitch, slice_pitch, code).slice_pitch);
}

std::size_t slice_pitch_of(cl_mem_object_type type, const Layout& layout) {
  if (!has_slices(type)) return 0;
  return type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? layout.row_pitch : layout.slice_pitch;
}

}  // namespace lull::icd
