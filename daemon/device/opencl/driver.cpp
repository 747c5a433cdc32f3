#include "daemon/device/opencl/driver.hpp"

namespace lull::daemon::opencl {
namespace {

std::string status_name(cl_int status) {
#define LULL_NAMED(name) \
  case name:             \
    return #name
  switch (status) {
    LULL_NAMED(CL_DEVICE_NOT_AVAILABLE);
    LULL_NAMED(CL_COMPILER_NOT_AVAILABLE);
    LULL_NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE);
    LULL_NAMED(CL_OUT_OF_RESOURCES);
    LULL_NAMED(CL_OUT_OF_HOST_MEMORY);
    LULL_NAMED(CL_MEM_COPY_OVERLAP);
    LULL_NAMED(CL_BUILD_PROGRAM_FAILURE);
    LULL_NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    LULL_NAMED(CL_INVALID_VALUE);
    LULL_NAMED(CL_INVALID_COMMAND_QUEUE);
    LULL_NAMED(CL_INVALID_BINARY);
    LULL_NAMED(CL_INVALID_BUILD_OPTIONS);
    LULL_NAMED(CL_INVALID_ARG_VALUE);
    LULL_NAMED(CL_INVALID_ARG_SIZE);
    LULL_NAMED(CL_INVALID_WORK_GROUP_SIZE);
    LULL_NAMED(CL_INVALID_WORK_ITEM_SIZE);
    LULL_NAMED(CL_INVALID_GLOBAL_WORK_SIZE);
    LULL_NAMED(CL_INVALID_BUFFER_SIZE);
    default:
      return fmt::format("OpenCL error {}", status);
  }
#undef LULL_NAMED
}

ErrorCode code_of(cl_int status) {
  switch (status) {
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_OUT_OF_HOST_MEMORY:
    case CL_INVALID_BUFFER_SIZE:
      return ErrorCode::out_of_memory;
    case CL_INVALID_BUILD_OPTIONS:
    case CL_INVALID_ARG_SIZE:
    case CL_INVALID_WORK_GROUP_SIZE:
    case CL_INVALID_WORK_ITEM_SIZE:
    case CL_INVALID_GLOBAL_WORK_SIZE:
      return ErrorCode::invalid_argument;
    default:
      return ErrorCode::internal;
  }
}

}  // namespace

const Driver& driver() {
  static const Driver loaded;
  return loaded;
}

void check(cl_int status, std::string_view action) {
  if (status != CL_SUCCESS)
    throw Error(code_of(status), fmt::format("cannot {}: {}", action, status_name(status)), status);
}

}  // namespace lull::daemon::opencl
