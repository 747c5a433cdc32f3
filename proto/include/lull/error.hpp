#pragma once

#include <stdexcept>
#include <string>

#define LULL_API __attribute__((visibility("default")))

namespace lull {

// The values are those of `Failure.Code` in lull.proto.
enum class ErrorCode {
  internal = 0,          // a fault in lull or in a driver
  invalid_argument = 1,  // a wrong argument, option, launch shape or file
  compile_failed = 2,
  out_of_memory = 3,
  no_device = 4,
  no_daemon = 5,
  device_lost = 6,  // what was asked for did not survive the end of a worker
  protocol = 7,     // a malformed frame or ring record, or another protocol version
  interrupted = 8,  // a worker ended under this job, or under one that it or this memory depends on
  cancelled = 9,
  timed_out = 10,
};

// Everything that lull throws. `what()` names the cause, and the way out where there is one.
class LULL_API Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message, int driver_code = 0)
      : std::runtime_error(message), code_(code), driver_code_(driver_code) {}

  ErrorCode code() const { return code_; }
  // The OpenCL error code, if an OpenCL driver refused; otherwise 0.
  int driver_code() const { return driver_code_; }

 private:
  ErrorCode code_;
  int driver_code_;
};

}  // namespace lull
