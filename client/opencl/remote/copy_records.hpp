#pragma once

#include "client/opencl/remote/stream.hpp"

namespace lull::remote {

// One end of a copy, in memory that the worker knows.
struct CopyEnd {
  // `bytes` is the copy's extent, with x in bytes.
  static CopyEnd at(const Location& location, const Triple& bytes);

  Place place;  // of a buffer, from its first byte that is touched
  Layout layout;
  std::optional<Triple> image_origin;
};

// `extent` with x in bytes, if `memory` is an image.
Triple in_bytes(const Triple& extent, const Memory& memory);

// Needs the stream's turn.
Job submit_copy(Stream& stream, const CopyEnd& from, const CopyEnd& to, const Triple& extent, Route route,
                Epilogue epilogue = {});

}  // namespace lull::remote
