// An OpenCL driver that is PoCL, with the devices that the file "devices" lists, unless it is "absent".
#include <dlfcn.h>

#include "tests/mocks/mood.hpp"

namespace {

using Lookup = void*(const char*);

Lookup* start() {
  using namespace lull::test;
  if (start_in_mood() == "absent") return nullptr;
  if (const std::string devices = first_line(mock_file("devices")); !devices.empty())
    ::setenv("POCL_DEVICES", devices.c_str(), 1);
  void* pocl = ::dlopen(first_line("/etc/OpenCL/vendors/pocl.icd").c_str(), RTLD_LAZY);
  return reinterpret_cast<Lookup*>(::dlsym(pocl, "clGetExtensionFunctionAddress"));
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" [[gnu::visibility("default")]] void* clGetExtensionFunctionAddress(const char* name) {
  static Lookup* const lookup = start();
  return lookup ? lookup(name) : nullptr;
}
