// What lull does not forward, and so does not advertise. The loader calls through a slot without looking at
// it.

#include <tuple>

#include "client/opencl/entry.hpp"

namespace lull::icd {
namespace {

template <class First>
void refuse_absent(First /*first*/) {
  refuse(CL_INVALID_OPERATION, "lull does not forward this call");
}

template <CallName name, class First, class... Rest>
void make_absent(cl_int (*&slot)(First, Rest...)) {
  slot = [](First first, Rest... /*rest*/) { return Entry<name, refuse_absent<First>>::call(first); };
}

// The last parameter takes the code.
template <CallName name, class Result, class First, class... Rest>
void make_absent(Result* (*&slot)(First, Rest...)) {
  slot = [](First first, Rest... rest) -> Result* {
    const cl_int failure = Entry<name, refuse_absent<First>>::call(first);
    if (cl_int* code = std::get<sizeof...(Rest) - 1>(std::tuple(rest...))) *code = failure;
    return nullptr;
  };
}

}  // namespace

// The slots for Direct3D stay null, since only loaders for Windows have those calls.
void add_absent_calls(cl_icd_dispatch& table) {
#define LULL_ABSENT(name) make_absent<#name>(table.name)

  // Shared virtual memory
  LULL_ABSENT(clEnqueueSVMFree);
  LULL_ABSENT(clEnqueueSVMMemcpy);
  LULL_ABSENT(clEnqueueSVMMemFill);
  LULL_ABSENT(clEnqueueSVMMap);
  LULL_ABSENT(clEnqueueSVMUnmap);
  LULL_ABSENT(clEnqueueSVMMigrateMem);
  LULL_ABSENT(clSetKernelArgSVMPointer);
  LULL_ABSENT(clSetKernelExecInfo);

  // Pipes, queues on the device, intermediate language, sub-groups and native kernels
  LULL_ABSENT(clCreatePipe);
  LULL_ABSENT(clSetDefaultDeviceCommandQueue);
  LULL_ABSENT(clCreateProgramWithIL);
  LULL_ABSENT(clSetProgramSpecializationConstant);
  LULL_ABSENT(clSetProgramReleaseCallback);
  LULL_ABSENT(clGetKernelSubGroupInfo);
  LULL_ABSENT(clGetKernelSubGroupInfoKHR);
  LULL_ABSENT(clEnqueueNativeKernel);

  // Withdrawn after OpenCL 1.0 and 1.1
  LULL_ABSENT(clSetCommandQueueProperty);
  LULL_ABSENT(clCreateSubDevicesEXT);
  LULL_ABSENT(clRetainDeviceEXT);
  LULL_ABSENT(clReleaseDeviceEXT);

  // OpenGL and EGL
  LULL_ABSENT(clCreateFromGLBuffer);
  LULL_ABSENT(clCreateFromGLTexture);
  LULL_ABSENT(clCreateFromGLTexture2D);
  LULL_ABSENT(clCreateFromGLTexture3D);
  LULL_ABSENT(clCreateFromGLRenderbuffer);
  LULL_ABSENT(clGetGLObjectInfo);
  LULL_ABSENT(clGetGLTextureInfo);
  LULL_ABSENT(clEnqueueAcquireGLObjects);
  LULL_ABSENT(clEnqueueReleaseGLObjects);
  LULL_ABSENT(clGetGLContextInfoKHR);
  LULL_ABSENT(clCreateEventFromGLsyncKHR);
  LULL_ABSENT(clCreateFromEGLImageKHR);
  LULL_ABSENT(clEnqueueAcquireEGLObjectsKHR);
  LULL_ABSENT(clEnqueueReleaseEGLObjectsKHR);
  LULL_ABSENT(clCreateEventFromEGLSyncKHR);
#undef LULL_ABSENT

  table.clSVMAlloc = [](cl_context, cl_svm_mem_flags, size_t, unsigned) -> void* { return nullptr; };
  table.clSVMFree = [](cl_context, void*) {};
  table.clGetPipeInfo = [](cl_mem, cl_pipe_info, size_t, void*, size_t*) { return CL_INVALID_MEM_OBJECT; };
}

}  // namespace lull::icd
