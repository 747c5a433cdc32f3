// NVML with one card, that of the disguised CPU. Its temperature is in the file that MOCK_TEMPERATURE names.
#include <cstdio>
#include <cstdlib>
#include <fstream>

// NOLINTBEGIN(readability-identifier-naming)
#pragma GCC visibility push(default)
extern "C" {

int nvmlInit_v2() { return 0; }

int nvmlDeviceGetCount_v2(unsigned* count) {
  *count = 1;
  return 0;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned /*index*/, void** /*card*/) { return 0; }

int nvmlDeviceGetUUID(void* /*card*/, char* text, unsigned size) {
  std::snprintf(text, size, "GPU-abababab-abab-abab-abab-abababababab");
  return 0;
}

int nvmlDeviceGetTemperature(void* /*card*/, int /*sensor*/, unsigned* celsius) {
  constexpr int not_supported = 3;
  return std::ifstream(std::getenv("MOCK_TEMPERATURE")) >> *celsius ? 0 : not_supported;
}
}
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)
