#pragma once

#include <span>

#include "client/opencl/layout.hpp"

namespace lull::icd {

// 0 if there is no such format.
std::size_t pixel_bytes(const cl_image_format& format);

bool is_among(std::span<const cl_image_format> formats, const cl_image_format& format);

bool is_image_type(cl_mem_object_type type);
bool has_slices(cl_mem_object_type type);

// Width, height and depth as commands count them: an array's layers take the first axis that is free.
Triple extent_of(const cl_image_desc& shape);

// Of a part of an image in the program's memory, from the pitches as OpenCL's calls take them.
Layout layout_on_host(cl_mem_object_type type, std::size_t pixel, const Triple& extent, std::size_t row_pitch,
                      std::size_t slice_pitch, cl_int code = CL_INVALID_VALUE);
// The way back.
std::size_t slice_pitch_of(cl_mem_object_type type, const Layout& layout);

}  // namespace lull::icd
