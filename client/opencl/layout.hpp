// The arithmetic of boxes in linear memory.
#pragma once

#include "client/opencl/remote/memory.hpp"

namespace lull::icd {

using remote::Triple;

// How a box of elements lies in memory. No sum or product here wraps: they stop at SIZE_MAX.
struct Layout {
  std::size_t element = 1;  // bytes
  Triple extent{};
  std::size_t row_pitch = 0;  // the step along y, also where y counts the layers of an array of 1D images
  std::size_t slice_pitch = 0;

  // Pitches of 0 become the tightest ones. Refuses with `code` those that make rows or slices overlap.
  static Layout of(std::size_t element, const Triple& extent, std::size_t row_pitch = 0,
                   std::size_t slice_pitch = 0, cl_int code = CL_INVALID_VALUE);
  // The same for the calls on rectangles of bytes, whose slices are whole rows apart.
  static Layout of_rectangle(const Triple& extent, std::size_t row_pitch, std::size_t slice_pitch);

  std::size_t row_bytes() const;
  std::size_t offset_of(const Triple& origin) const;
  // From the first byte to the last.
  std::size_t bytes() const;
};

// Refuses a null pointer.
Triple origin_from(const size_t* values);
// Refuses an empty box too.
Triple extent_from(const size_t* values);

void check_range(std::size_t offset, std::size_t bytes, std::size_t size);
void check_box(const Triple& origin, const Triple& extent, const Triple& whole);

// Whether two boxes that start at these offsets of one memory have a byte in common.
bool overlap(std::size_t first_offset, const Layout& first, std::size_t second_offset, const Layout& second);

}  // namespace lull::icd
