// A driver for CUDA 11.8 with one card, which can be opened but loads no program. It may be "absent",
// "asleep" as after a suspend, or "full".
#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

#include <cstring>

#include "tests/mocks/mood.hpp"

namespace {

const std::string& mood() {
  static const std::string word = lull::test::start_in_mood();
  return word;
}

template <class T, class Value>
CUresult answer(T* place, Value value) {
  *place = value;
  return CUDA_SUCCESS;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
CUresult cuInit(unsigned) {
  return mood() == "absent" ? CUDA_ERROR_NO_DEVICE : mood() == "asleep" ? CUDA_ERROR_UNKNOWN : CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext*, CUdevice) {
  return mood() == "full" ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule*, const void* image) {
  return std::memcmp(image, "\177ELF", 4) == 0 ? CUDA_ERROR_INVALID_IMAGE : CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char* name, int size, CUdevice) {
  std::strncpy(name, "Mock card", size);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice) {
  return answer(value, which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR ? 0 : 8);
}

CUresult cuDriverGetVersion(int* version) { return answer(version, 11080); }
// NVRTC asks for one.
CUresult cuGetExportTable(const void**, const CUuuid*) { return CUDA_ERROR_NOT_SUPPORTED; }
CUresult cuDeviceGetCount(int* count) { return answer(count, 1); }
CUresult cuDeviceTotalMem(size_t* bytes, CUdevice) { return answer(bytes, 1 << 30); }
CUresult cuGetErrorName(CUresult, const char** name) { return answer(name, "MOCK"); }
CUresult cuGetErrorString(CUresult, const char** text) { return answer(text, mood().c_str()); }
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
