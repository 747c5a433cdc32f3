// An OpenCL program that knows nothing of lull. It runs kernels of some milliseconds, and prints a dot for
// each, until its output is closed or one fails.
#include <CL/cl.h>

#include <cstdio>

int main() {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  clGetPlatformIDs(1, &platform, nullptr);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
  const char* source =
      "kernel void k(global uint* x) { for (int i = 0; i < 2000000; ++i) *x = *x * *x + 7; }";
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr);
  cl_kernel kernel = clCreateKernel(program, "k", nullptr);
  cl_mem word = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof(cl_uint), nullptr, nullptr);
  clSetKernelArg(kernel, 0, sizeof(cl_mem), &word);
  for (;;) {
    cl_event event = nullptr;
    if (clEnqueueTask(queue, kernel, 0, nullptr, &event) || clWaitForEvents(1, &event)) return 1;
    clReleaseEvent(event);
    if (std::putchar('.') == EOF || std::fflush(stdout)) return 0;
  }
}
