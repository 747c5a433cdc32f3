// The ICD loader's functions, and owners for its objects.
#pragma once

#include <CL/cl.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "proto/shared_library.hpp"

namespace lull::daemon::opencl {

struct Driver {
  SharedLibrary library{"libOpenCL.so.1"};

  LULL_DRIVER_FUNCTION(clBuildProgram);
  LULL_DRIVER_FUNCTION(clCompileProgram);
  LULL_DRIVER_FUNCTION(clCreateBuffer);
  LULL_DRIVER_FUNCTION(clCreateCommandQueue);
  LULL_DRIVER_FUNCTION(clCreateContext);
  LULL_DRIVER_FUNCTION(clCreateImage);
  LULL_DRIVER_FUNCTION(clCreateKernel);
  LULL_DRIVER_FUNCTION(clCreateKernelsInProgram);
  LULL_DRIVER_FUNCTION(clCreateProgramWithBinary);
  LULL_DRIVER_FUNCTION(clCreateProgramWithSource);
  LULL_DRIVER_FUNCTION(clCreateSampler);
  LULL_DRIVER_FUNCTION(clCreateSubBuffer);
  LULL_DRIVER_FUNCTION(clCreateSubDevices);
  LULL_DRIVER_FUNCTION(clEnqueueBarrierWithWaitList);
  LULL_DRIVER_FUNCTION(clEnqueueCopyBuffer);
  LULL_DRIVER_FUNCTION(clEnqueueCopyBufferRect);
  LULL_DRIVER_FUNCTION(clEnqueueCopyBufferToImage);
  LULL_DRIVER_FUNCTION(clEnqueueCopyImage);
  LULL_DRIVER_FUNCTION(clEnqueueCopyImageToBuffer);
  LULL_DRIVER_FUNCTION(clEnqueueFillBuffer);
  LULL_DRIVER_FUNCTION(clEnqueueFillImage);
  LULL_DRIVER_FUNCTION(clEnqueueMapBuffer);
  LULL_DRIVER_FUNCTION(clEnqueueMarkerWithWaitList);
  LULL_DRIVER_FUNCTION(clEnqueueNDRangeKernel);
  LULL_DRIVER_FUNCTION(clEnqueueReadBuffer);
  LULL_DRIVER_FUNCTION(clEnqueueReadBufferRect);
  LULL_DRIVER_FUNCTION(clEnqueueReadImage);
  LULL_DRIVER_FUNCTION(clEnqueueUnmapMemObject);
  LULL_DRIVER_FUNCTION(clEnqueueWriteBuffer);
  LULL_DRIVER_FUNCTION(clEnqueueWriteBufferRect);
  LULL_DRIVER_FUNCTION(clEnqueueWriteImage);
  LULL_DRIVER_FUNCTION(clFinish);
  LULL_DRIVER_FUNCTION(clFlush);
  LULL_DRIVER_FUNCTION(clGetDeviceIDs);
  LULL_DRIVER_FUNCTION(clGetDeviceInfo);
  LULL_DRIVER_FUNCTION(clGetEventInfo);
  LULL_DRIVER_FUNCTION(clGetEventProfilingInfo);
  LULL_DRIVER_FUNCTION(clGetImageInfo);
  LULL_DRIVER_FUNCTION(clGetKernelArgInfo);
  LULL_DRIVER_FUNCTION(clGetKernelInfo);
  LULL_DRIVER_FUNCTION(clGetKernelWorkGroupInfo);
  LULL_DRIVER_FUNCTION(clGetPlatformIDs);
  LULL_DRIVER_FUNCTION(clGetPlatformInfo);
  LULL_DRIVER_FUNCTION(clGetProgramBuildInfo);
  LULL_DRIVER_FUNCTION(clGetProgramInfo);
  LULL_DRIVER_FUNCTION(clGetSupportedImageFormats);
  LULL_DRIVER_FUNCTION(clLinkProgram);
  LULL_DRIVER_FUNCTION(clReleaseCommandQueue);
  LULL_DRIVER_FUNCTION(clReleaseContext);
  LULL_DRIVER_FUNCTION(clReleaseDevice);
  LULL_DRIVER_FUNCTION(clReleaseEvent);
  LULL_DRIVER_FUNCTION(clReleaseKernel);
  LULL_DRIVER_FUNCTION(clReleaseMemObject);
  LULL_DRIVER_FUNCTION(clReleaseProgram);
  LULL_DRIVER_FUNCTION(clReleaseSampler);
  LULL_DRIVER_FUNCTION(clRetainMemObject);
  LULL_DRIVER_FUNCTION(clSetEventCallback);
  LULL_DRIVER_FUNCTION(clSetKernelArg);
  LULL_DRIVER_FUNCTION(clWaitForEvents);
};

// Loads the loader on first use. Throws `no_device` if there is none.
const Driver& driver();

// Throws "cannot <action>: CL_..." unless `status` is CL_SUCCESS.
void check(cl_int status, std::string_view action);

struct Release {
  void operator()(cl_command_queue queue) const { driver().clReleaseCommandQueue(queue); }
  void operator()(cl_context context) const { driver().clReleaseContext(context); }
  void operator()(cl_device_id device) const { driver().clReleaseDevice(device); }
  void operator()(cl_event event) const { driver().clReleaseEvent(event); }
  void operator()(cl_kernel kernel) const { driver().clReleaseKernel(kernel); }
  void operator()(cl_mem memory) const { driver().clReleaseMemObject(memory); }
  void operator()(cl_program program) const { driver().clReleaseProgram(program); }
  void operator()(cl_sampler sampler) const { driver().clReleaseSampler(sampler); }
};

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

// Calls a clCreate function, whose last parameter is the status.
template <class Create, class... Arguments>
auto create(std::string_view action, Create function, Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  auto* handle = function(arguments..., &status);
  check(status, action);
  return Owned<decltype(handle)>(handle);
}

// Calls a function whose last parameters are a count, the place for that many and the count returned.
template <class T, class List, class... Arguments>
std::vector<T> list(std::string_view action, List function, Arguments... arguments) {
  cl_uint count = 0;
  check(function(arguments..., 0, nullptr, &count), action);
  std::vector<T> items(count);
  if (count) check(function(arguments..., count, items.data(), nullptr), action);
  return items;
}

// Calls a clGet...Info function, whose last parameters are the size, the place and the size returned.
template <class T, class Query, class... Arguments>
T info(Query function, Arguments... arguments) {
  constexpr std::string_view action = "query the OpenCL driver";
  T value{};
  if constexpr (std::is_same_v<T, std::string>) {
    std::size_t size = 0;
    check(function(arguments..., 0, nullptr, &size), action);
    value.resize(size);
    check(function(arguments..., size, value.data(), nullptr), action);
    value.erase(value.find_last_not_of('\0') + 1);
  } else {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): some answers are handles
    check(function(arguments..., sizeof value, &value, nullptr), action);
  }
  return value;
}

}  // namespace lull::daemon::opencl
