#include <CL/cl.h>

#include <array>
#include <vector>

#include "client/bench/direct/back_ends.hpp"
#include "proto/shared_library.hpp"
#include "proto/text.hpp"

namespace lull::bench::direct {
namespace {

struct OpenClApi {
  SharedLibrary library{"libOpenCL.so.1"};

  LULL_DRIVER_FUNCTION(clBuildProgram);
  LULL_DRIVER_FUNCTION(clCreateBuffer);
  LULL_DRIVER_FUNCTION(clCreateCommandQueue);
  LULL_DRIVER_FUNCTION(clCreateContext);
  LULL_DRIVER_FUNCTION(clCreateKernel);
  LULL_DRIVER_FUNCTION(clCreateProgramWithBinary);
  LULL_DRIVER_FUNCTION(clCreateProgramWithSource);
  LULL_DRIVER_FUNCTION(clCreateSubBuffer);
  LULL_DRIVER_FUNCTION(clEnqueueMapBuffer);
  LULL_DRIVER_FUNCTION(clEnqueueMarkerWithWaitList);
  LULL_DRIVER_FUNCTION(clEnqueueNDRangeKernel);
  LULL_DRIVER_FUNCTION(clEnqueueReadBuffer);
  LULL_DRIVER_FUNCTION(clEnqueueWriteBuffer);
  LULL_DRIVER_FUNCTION(clFinish);
  LULL_DRIVER_FUNCTION(clFlush);
  LULL_DRIVER_FUNCTION(clGetDeviceIDs);
  LULL_DRIVER_FUNCTION(clGetDeviceInfo);
  LULL_DRIVER_FUNCTION(clGetPlatformIDs);
  LULL_DRIVER_FUNCTION(clGetProgramBuildInfo);
  LULL_DRIVER_FUNCTION(clGetProgramInfo);
  LULL_DRIVER_FUNCTION(clReleaseEvent);
  LULL_DRIVER_FUNCTION(clReleaseMemObject);
  LULL_DRIVER_FUNCTION(clSetKernelArg);
  LULL_DRIVER_FUNCTION(clWaitForEvents);
};

const OpenClApi& api() {
  static const OpenClApi loaded;
  return loaded;
}

void check(cl_int status, const char* function) {
  if (status != CL_SUCCESS) fail(ErrorCode::internal, "{} failed: OpenCL error {}", function, status);
}

template <class Call>
auto created(const char* function, const Call& call) {
  cl_int status = CL_SUCCESS;
  auto* object = call(&status);
  check(status, function);
  return object;
}

#define LULL_CALL(function, ...) check(api().function(__VA_ARGS__), #function)
#define LULL_CREATE(function, ...) \
  created(#function, [&](cl_int* status) { return api().function(__VA_ARGS__, status); })

// A platform that has none, or fails, adds none.
std::vector<cl_device_id> all_devices() {
  std::array<cl_platform_id, 64> platforms{};
  cl_uint platform_count = 0;
  api().clGetPlatformIDs(platforms.size(), platforms.data(), &platform_count);
  std::vector<cl_device_id> devices;
  for (cl_uint i = 0; i < platform_count; ++i) {
    cl_uint count = 0;
    if (api().clGetDeviceIDs(platforms.at(i), CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS) continue;
    devices.resize(devices.size() + count);
    LULL_CALL(clGetDeviceIDs, platforms[i], CL_DEVICE_TYPE_ALL, count, &*(devices.end() - count), nullptr);
  }
  return devices;
}

cl_command_queue queue_of(Stream stream) { return handle_cast<cl_command_queue>(stream); }
cl_mem buffer_of(Slice slice) { return handle_cast<cl_mem>(slice.allocation); }

class OpenClDriver final : public Driver {
 public:
  explicit OpenClDriver(int ordinal)
      : device_(all_devices().at(ordinal)),
        context_(LULL_CREATE(clCreateContext, nullptr, 1, &device_, nullptr, nullptr)) {}

  std::string compile(const std::string& source) override {
    const char* text = source.c_str();
    cl_program program = build(LULL_CREATE(clCreateProgramWithSource, context_, 1, &text, nullptr));
    std::size_t size = 0;
    LULL_CALL(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr);
    std::string binary(size, '\0');
    char* place = binary.data();
    LULL_CALL(clGetProgramInfo, program, CL_PROGRAM_BINARIES, sizeof place, &place, nullptr);
    return binary;
  }

  Module load(const std::string& binary) override {
    const std::size_t size = binary.size();
    const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
    return handle_cast<Module>(
        build(LULL_CREATE(clCreateProgramWithBinary, context_, 1, &device_, &size, &bytes, nullptr)));
  }

  Function function(Module module, const char* name) override {
    return handle_cast<Function>(LULL_CREATE(clCreateKernel, handle_cast<cl_program>(module), name));
  }

  Slice allocate(std::size_t bytes) override {
    cl_mem buffer = LULL_CREATE(clCreateBuffer, context_, CL_MEM_READ_WRITE, bytes, nullptr);
    return {handle_cast<Allocation>(buffer), 0, bytes};
  }

  void release(Slice whole) override { LULL_CALL(clReleaseMemObject, buffer_of(whole)); }

  void* allocate_pinned(std::size_t bytes) override {
    cl_mem buffer = LULL_CREATE(clCreateBuffer, context_, CL_MEM_ALLOC_HOST_PTR, bytes, nullptr);
    return LULL_CREATE(clEnqueueMapBuffer, queue_of(new_stream()), buffer, CL_TRUE,
                       CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, nullptr, nullptr);
  }

  Stream new_stream() override {
    return handle_cast<Stream>(LULL_CREATE(clCreateCommandQueue, context_, device_, 0));
  }

  void launch(Stream stream, Function function, Grid grid, Arguments arguments) override {
    auto* kernel = handle_cast<cl_kernel>(function);
    std::vector<cl_mem> sub_buffers;
    cl_uint index = 0;
    const auto set = [&]<class T>(const T& value) {
      if constexpr (std::is_same_v<T, Slice>) {
        cl_mem buffer = value.offset == 0 ? buffer_of(value) : sub_buffers.emplace_back(sub_buffer(value));
        LULL_CALL(clSetKernelArg, kernel, index++, sizeof(cl_mem), &buffer);
      } else {
        LULL_CALL(clSetKernelArg, kernel, index++, sizeof value, &value);
      }
    };
    for (const Argument& argument : arguments) std::visit(set, argument);
    const std::size_t threads = grid.threads;
    const std::size_t items = threads * grid.blocks;
    LULL_CALL(clEnqueueNDRangeKernel, queue_of(stream), kernel, 1, nullptr, &items, &threads, 0, nullptr,
              nullptr);
    for (cl_mem buffer : sub_buffers) LULL_CALL(clReleaseMemObject, buffer);
  }

  void upload(Stream stream, const void* from, Slice to) override { copy_up(stream, from, to, CL_FALSE); }
  void write(Stream stream, const void* from, Slice to) override { copy_up(stream, from, to, CL_TRUE); }
  void download(Stream stream, Slice from, void* to) override { copy_down(stream, from, to, CL_FALSE); }
  void read(Stream stream, Slice from, void* to) override { copy_down(stream, from, to, CL_TRUE); }

  void flush(Stream stream) override { LULL_CALL(clFlush, queue_of(stream)); }
  void finish(Stream stream) override { LULL_CALL(clFinish, queue_of(stream)); }

  void place(Mark& mark, Stream stream) override {
    if (mark != Mark::none) LULL_CALL(clReleaseEvent, handle_cast<cl_event>(mark));
    cl_event event = nullptr;
    LULL_CALL(clEnqueueMarkerWithWaitList, queue_of(stream), 0, nullptr, &event);
    flush(stream);
    mark = handle_cast<Mark>(event);
  }

  void wait_for(Mark mark) override {
    if (auto* event = handle_cast<cl_event>(mark)) LULL_CALL(clWaitForEvents, 1, &event);
  }

 private:
  static void copy_up(Stream stream, const void* from, Slice to, cl_bool blocks) {
    LULL_CALL(clEnqueueWriteBuffer, queue_of(stream), buffer_of(to), blocks, to.offset, to.bytes, from, 0,
              nullptr, nullptr);
  }

  static void copy_down(Stream stream, Slice from, void* to, cl_bool blocks) {
    LULL_CALL(clEnqueueReadBuffer, queue_of(stream), buffer_of(from), blocks, from.offset, from.bytes, to, 0,
              nullptr, nullptr);
  }

  cl_program build(cl_program program) {
    if (api().clBuildProgram(program, 1, &device_, "", nullptr, nullptr) == CL_SUCCESS) return program;
    std::string log(1 << 16, '\0');
    api().clGetProgramBuildInfo(program, device_, CL_PROGRAM_BUILD_LOG, log.size() - 1, log.data(), nullptr);
    fail(ErrorCode::compile_failed, "clBuildProgram failed: {}", log.c_str());
  }

  static cl_mem sub_buffer(Slice slice) {
    const cl_buffer_region region{slice.offset, slice.bytes};
    return LULL_CREATE(clCreateSubBuffer, buffer_of(slice), 0, CL_BUFFER_CREATE_TYPE_REGION, &region);
  }

  cl_device_id device_;
  cl_context context_;
};

}  // namespace

std::optional<int> find_opencl_device(const std::string& name, int twins_before) {
  const std::vector<cl_device_id> devices = all_devices();
  for (std::size_t ordinal = 0; ordinal < devices.size(); ++ordinal) {
    std::array<char, 1024> found{};
    LULL_CALL(clGetDeviceInfo, devices[ordinal], CL_DEVICE_NAME, found.size() - 1, found.data(), nullptr);
    if (name == printable(found.data()) && twins_before-- == 0) return ordinal;
  }
  return std::nullopt;
}

std::unique_ptr<Driver> open_opencl(int ordinal) { return std::make_unique<OpenClDriver>(ordinal); }

}  // namespace lull::bench::direct
