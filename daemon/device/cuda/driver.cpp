#include "daemon/device/cuda/driver.hpp"

namespace lull::daemon::cuda {
namespace {

CUcontext context = nullptr;

ErrorCode code_of(CUresult status) {
  switch (status) {
    case CUDA_ERROR_OUT_OF_MEMORY:
      return ErrorCode::out_of_memory;
    case CUDA_ERROR_INVALID_VALUE:
    case CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES:
    case CUDA_ERROR_INVALID_CLUSTER_SIZE:
    case CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE:
    case CUDA_ERROR_NOT_SUPPORTED:
    case CUDA_ERROR_NOT_PERMITTED:
      return ErrorCode::invalid_argument;
    case CUDA_ERROR_NO_DEVICE:
    case CUDA_ERROR_DEVICE_UNAVAILABLE:
    case CUDA_ERROR_STUB_LIBRARY:
    case CUDA_ERROR_SYSTEM_DRIVER_MISMATCH:
      return ErrorCode::no_device;
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_LAUNCH_FAILED:
    case CUDA_ERROR_LAUNCH_TIMEOUT:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
      return ErrorCode::device_lost;
    default:
      return ErrorCode::internal;
  }
}

}  // namespace

const Driver& driver() {
  static const Driver loaded;
  return loaded;
}

void create_context(CUdevice device) {
  // Should a call ever wait, it sleeps.
  check(driver().cuDevicePrimaryCtxSetFlags(device, CU_CTX_SCHED_BLOCKING_SYNC),
        "configure the CUDA context");
  check(driver().cuDevicePrimaryCtxRetain(&context, device), "create a CUDA context");
}

const Driver& current() {
  thread_local const Driver& bound = (driver().cuCtxSetCurrent(context), driver());
  return bound;
}

void fail_with(CUresult status, std::string_view action, std::optional<ErrorCode> code) {
  const char* name = "unknown";
  const char* text = "unknown error";
  if (driver().cuGetErrorName(status, &name) || driver().cuGetErrorString(status, &text))
    fail(ErrorCode::internal, "cannot {}: CUDA error {}", action, int(status));
  if (status == CUDA_ERROR_LAUNCH_TIMEOUT)
    fail(ErrorCode::device_lost,
         "the display's watchdog ended a kernel that ran for seconds; split it into shorter ones, or use a "
         "card "
         "that drives no display ({})",
         name);
  // A kernel's fault surfaces in whichever call comes next.
  if (code_of(status) == ErrorCode::device_lost)
    fail(ErrorCode::device_lost, "a kernel crashed: {} ({})", text, name);
  fail(code.value_or(code_of(status)), "cannot {}: {} ({})", action, text, name);
}

int attribute(CUdevice device, CUdevice_attribute which) {
  int value = 0;
  check(driver().cuDeviceGetAttribute(&value, which, device), "query the device");
  return value;
}

std::string driver_version() {
  int version = 0;
  check(driver().cuDriverGetVersion(&version), "query the driver");
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

Owned<CUstream> new_stream(bool is_urgent) {
  // The driver clamps it to the card's highest. The default, 0, is the lowest.
  constexpr int highest_priority = -100;
  return create("create a stream", current().cuStreamCreateWithPriority, CU_STREAM_NON_BLOCKING,
                is_urgent ? highest_priority : 0);
}

Owned<CUevent> record_event(CUstream stream, unsigned flags) {
  auto event = create("create an event", current().cuEventCreate, flags);
  check(current().cuEventRecord(event.get(), stream), "record an event");
  return event;
}

}  // namespace lull::daemon::cuda
