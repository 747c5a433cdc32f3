// opencl_host DEVICE_NAME MODE: a program that knows nothing of lull, and has a kernel print a line.

#include <CL/cl.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <string>

namespace {

cl_device_id device_named(const std::string& wanted) {
  std::array<cl_platform_id, 16> platforms{};
  clGetPlatformIDs(platforms.size(), platforms.data(), nullptr);
  for (cl_platform_id platform : platforms) {
    std::array<cl_device_id, 16> devices{};
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, devices.size(), devices.data(), nullptr);
    for (cl_device_id device : devices) {
      std::array<char, 256> name{};
      clGetDeviceInfo(device, CL_DEVICE_NAME, name.size(), name.data(), nullptr);
      if (name.data() == wanted) return device;
    }
  }
  return nullptr;
}

cl_command_queue queue = nullptr;

void finish_at_exit() { std::printf("at exit: %d\n", clFinish(queue) | clReleaseCommandQueue(queue)); }

}  // namespace

int main(int count, char** arguments) {
  if (count != 3) return 2;
  const std::string mode = arguments[2];
  // Before the driver is loaded, so that it runs after any destructor of the driver's.
  if (mode == "late") std::atexit(finish_at_exit);

  cl_device_id device = device_named(arguments[1]);
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  queue = clCreateCommandQueue(context, device, 0, nullptr);
  const char* source = R"(kernel void k(int value) { printf("kernel says %d\n", value); })";
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr);
  cl_kernel kernel = clCreateKernel(program, "k", nullptr);
  const int value = 42;
  if (mode == "mistake") clSetKernelArg(kernel, 1, sizeof value, &value);
  clSetKernelArg(kernel, 0, sizeof value, &value);
  cl_event event = nullptr;
  if (clEnqueueTask(queue, kernel, 0, nullptr, &event) != CL_SUCCESS) return 1;

  if (mode == "busy") {
    cl_event gate = clCreateUserEvent(context, nullptr);
    clSetEventCallback(
        event, CL_COMPLETE, [](cl_event, cl_int, void*) {}, nullptr);
    clEnqueueTask(queue, kernel, 1, &gate, nullptr);
  }
  clReleaseEvent(event);
  clReleaseKernel(kernel);
  clReleaseProgram(program);
  clReleaseContext(context);
  if (mode == "late" || mode == "busy") return 0;

  const cl_int status = clFinish(queue);
  std::puts("host goes on");
  return status;
}
