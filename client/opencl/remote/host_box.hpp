#pragma once

#include "client/opencl/remote/memory.hpp"

namespace lull::detail {
class Core;
}

namespace lull::remote {

// The bytes that a copy touches at one end.
struct Layout {
  // `extent` counts bytes along x. A pitch of 0 means tightly packed.
  explicit Layout(const Triple& extent, std::size_t row = 0, std::size_t slice = 0)
      : extent(extent),
        row_pitch(row ? row : extent[0]),
        slice_pitch(slice ? slice : row_pitch * extent[1]) {}

  std::size_t bytes() const { return extent[0] * extent[1] * extent[2]; }
  std::size_t offset_of(const Triple& point) const {
    return point[0] + point[1] * row_pitch + point[2] * slice_pitch;
  }
  // From the first byte to the last.
  std::size_t reach() const { return offset_of({extent[0], extent[1] - 1, extent[2] - 1}); }
  bool is_tight() const { return reach() == bytes(); }

  Triple extent;
  std::size_t row_pitch;
  std::size_t slice_pitch;
};

struct HostBox {
  bool overlaps(const HostBox& other) const {
    return address < other.address + other.layout.reach() && other.address < address + layout.reach();
  }

  std::byte* address;
  Layout layout;
};

// Both have one extent.
void copy_box(detail::Core& core, const HostBox& from, const HostBox& to);

}  // namespace lull::remote
