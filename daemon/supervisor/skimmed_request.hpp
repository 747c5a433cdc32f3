#pragma once

#include <string>

#include "proto/lull.pb.h"

namespace lull::daemon {

// A request without its job's arguments, which may be a gigabyte and concern only the worker.
struct SkimmedRequest {
  SkimmedRequest() = default;
  // Throws `protocol` if the frame holds no request.
  explicit SkimmedRequest(std::string whole_frame);

  std::string frame;
  wire::Request request;
};

}  // namespace lull::daemon
