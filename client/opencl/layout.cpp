#include "client/opencl/layout.hpp"

#include "client/opencl/refusal.hpp"

namespace lull::icd {
namespace {

std::size_t plus(std::size_t one, std::size_t other) {
  return __builtin_add_overflow(one, other, &one) ? SIZE_MAX : one;
}

std::size_t times(std::size_t one, std::size_t other) {
  return __builtin_mul_overflow(one, other, &one) ? SIZE_MAX : one;
}

}  // namespace

Layout Layout::of(std::size_t element, const Triple& extent, std::size_t row_pitch, std::size_t slice_pitch,
                  cl_int code) {
  Layout layout{element, extent};
  layout.row_pitch = row_pitch ? row_pitch : layout.row_bytes();
  if (layout.row_pitch < layout.row_bytes())
    refuse(code, "a pitch of {} is less than a row's {} bytes", row_pitch, layout.row_bytes());
  const std::size_t slice_bytes = times(layout.row_pitch, extent[1]);
  layout.slice_pitch = slice_pitch ? slice_pitch : slice_bytes;
  if (layout.slice_pitch < slice_bytes)
    refuse(code, "a pitch of {} is less than a slice's {} bytes", slice_pitch, slice_bytes);
  return layout;
}

Layout Layout::of_rectangle(const Triple& extent, std::size_t row_pitch, std::size_t slice_pitch) {
  const Layout layout = of(1, extent, row_pitch, slice_pitch);
  if (layout.slice_pitch % layout.row_pitch)
    refuse(CL_INVALID_VALUE, "the slice pitch {} is no multiple of the row pitch {}", layout.slice_pitch,
           layout.row_pitch);
  return layout;
}

std::size_t Layout::row_bytes() const { return times(element, extent[0]); }

std::size_t Layout::offset_of(const Triple& origin) const {
  return plus(times(origin[0], element), plus(times(origin[1], row_pitch), times(origin[2], slice_pitch)));
}

std::size_t Layout::bytes() const { return offset_of({extent[0], extent[1] - 1, extent[2] - 1}); }

Triple origin_from(const size_t* values) {
  if (!values) refuse(CL_INVALID_VALUE, "an origin or the region is null");
  return {values[0], values[1], values[2]};
}

Triple extent_from(const size_t* values) {
  const Triple extent = origin_from(values);
  if (!extent[0] || !extent[1] || !extent[2])
    refuse(CL_INVALID_VALUE, "the region of {}x{}x{} is empty", extent[0], extent[1], extent[2]);
  return extent;
}

void check_range(std::size_t offset, std::size_t bytes, std::size_t size) {
  if (offset > size || bytes > size - offset)
    refuse(CL_INVALID_VALUE, "{} bytes at offset {} do not lie in a buffer of {}", bytes, offset, size);
}

void check_box(const Triple& origin, const Triple& extent, const Triple& whole) {
  for (std::size_t axis = 0; axis < whole.size(); ++axis)
    if (plus(origin[axis], extent[axis]) > whole[axis])
      refuse(CL_INVALID_VALUE, "along axis {}, {} pixels from {} do not lie in an image of {}", axis,
             extent[axis], origin[axis], whole[axis]);
}

bool overlap(std::size_t first_offset, const Layout& first, std::size_t second_offset, const Layout& second) {
  if (first_offset + first.bytes() <= second_offset || second_offset + second.bytes() <= first_offset)
    return false;

  // Each box's rows ascend, so the one that is behind can always step on.
  const auto rows = [](const Layout& box) { return box.extent[1] * box.extent[2]; };
  const auto start = [](const Layout& box, std::size_t row) {
    return box.offset_of({0, row % box.extent[1], row / box.extent[1]});
  };
  for (std::size_t first_row = 0, second_row = 0; first_row < rows(first) && second_row < rows(second);) {
    const std::size_t one = first_offset + start(first, first_row);
    const std::size_t other = second_offset + start(second, second_row);
    if (one + first.row_bytes() <= other)
      ++first_row;
    else if (other + second.row_bytes() <= one)
      ++second_row;
    else
      return true;
  }
  return false;
}

}  // namespace lull::icd
