// The records that only lull's OpenCL driver writes. The real driver judges what is OpenCL's to judge.
#pragma once

#include <array>

#include "proto/records.hpp"

namespace lull {

using Sizes = std::array<std::uint64_t, 3>;

enum class ArgumentKind : std::uint8_t { value, buffer, local, image, sampler, unsupported };

struct SamplerSlot {
  std::uint32_t normalized_coordinates = 0;
  std::uint32_t addressing = 0;
  std::uint64_t filter = 0;
};

// A launch with no conversions. One slot for each parameter follows: a value's size in 8 bytes and then the
// value, padded to 8 bytes; a Place, which for an image is its region alone; a count of local bytes; or a
// SamplerSlot.
struct DispatchRecord {
  RecordHeader header{0, RecordKind::dispatch};
  ProgramId program{};
  std::uint16_t kernel = 0;
  Shape shape;
  Sizes offset{};
};

// One end of a copy, or the target of a fill. An image has an origin. A buffer's place starts at the first
// byte that is touched, and it has pitches if the other end is a buffer too.
struct BoxEnd {
  Place place;
  Sizes origin{};
  std::uint64_t row_pitch = 0;
  std::uint64_t slice_pitch = 0;
};

// A copy of a rectangle, or one with an image at either end. Then the extent's x counts pixels.
struct BoxRecord {
  RecordHeader header{sizeof(BoxRecord), RecordKind::box};
  std::uint32_t reserved = 0;
  BoxEnd from;
  BoxEnd to;
  Sizes extent{};
};

struct FillRecord {
  RecordHeader header{sizeof(FillRecord), RecordKind::fill};
  std::uint32_t pattern_bytes = 0;
  BoxEnd to;
  Sizes extent{};  // of an image
  std::array<std::byte, 128> pattern{};
};

static_assert(sizeof(SamplerSlot) == 16 && sizeof(DispatchRecord) == 96);
static_assert(sizeof(BoxRecord) == 160 && sizeof(FillRecord) == 232);

}  // namespace lull
