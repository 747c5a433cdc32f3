// What the ICD loader opens. The host program may export a protobuf of its own, to which a plainly loaded
// library would bind. So this one needs only libc, and loads the driver with its own dependencies first.

#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <pthread.h>

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

using FindFunction = void*(const char* name);

FindFunction* find_in_driver = nullptr;

// A sanitizer ends a process that asks for deep binding. And if our very protobuf is loaded already, its
// variables may have moved into the program, where deep binding would miss them.
int binding() {
  const bool is_sanitized = ::dlsym(RTLD_DEFAULT, "__sanitizer_print_stack_trace");
  return is_sanitized || ::dlopen(LULL_PROTOBUF_NAME, RTLD_LAZY | RTLD_NOLOAD) ? 0 : RTLD_DEEPBIND;
}

void load_driver() {
  Dl_info self;
  char folder[PATH_MAX];
  if (!::dladdr(reinterpret_cast<void*>(load_driver), &self) || !::realpath(self.dli_fname, folder)) return;
  *std::strrchr(folder, '/') = '\0';
  *std::strrchr(folder, '/') = '\0';

  char path[sizeof folder + sizeof LULL_DRIVER_NAME];
  std::snprintf(path, sizeof path, "%s/%s", folder, LULL_DRIVER_NAME);
  if (void* driver = ::dlopen(path, RTLD_NOW | RTLD_NODELETE | binding()))
    find_in_driver = reinterpret_cast<FindFunction*>(::dlsym(driver, "lull_opencl_function"));
  if (!find_in_driver) std::fprintf(stderr, "lull: cannot load the OpenCL driver: %s\n", ::dlerror());
}

template <class Function>
Function* find(const char* name) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  ::pthread_once(&once, load_driver);
  return find_in_driver ? reinterpret_cast<Function*>(find_in_driver(name)) : nullptr;
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

void* clGetExtensionFunctionAddress(const char* name) { return find<void>(name); }

cl_int clIcdGetPlatformIDsKHR(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  auto* const function = find<decltype(clIcdGetPlatformIDsKHR)>(__func__);
  return function ? function(room, platforms, count) : CL_PLATFORM_NOT_FOUND_KHR;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t room, void* to,
                         size_t* size) {
  auto* const function = find<decltype(clGetPlatformInfo)>(__func__);
  return function ? function(platform, name, room, to, size) : CL_INVALID_PLATFORM;
}
}
#pragma GCC visibility pop
