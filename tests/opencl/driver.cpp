#include "tests/opencl/driver.hpp"

#include <fmt/core.h>

#include <lull/status.hpp>
#include <numeric>

#include "tests/support/private_daemon.hpp"
#include "tests/support/scratch.hpp"

namespace lull::test {
namespace {

// As `lull exec` does.
void choose_driver() {
  for (const std::string name : {"OCL_ICD_VENDORS", "OCL_ICD_FILENAMES"}) {
    const char* value = std::getenv(name.c_str());
    ::setenv(("LULL_" + name).c_str(), value ? value : "", 0);
  }
  // The build's own folder names the driver by where it was built, and the tests may have been moved.
  static const Scratch vendors;
  vendors.write("lull.icd", (library_folder() / "lull/liblull-opencl-icd.so").string() + "\n");
  ::setenv("OCL_ICD_VENDORS", (vendors.path() / "").c_str(), 1);
  ::unsetenv("OCL_ICD_FILENAMES");
}

std::vector<cl_device_id> find_devices() {
  shared_daemon();
  choose_driver();
  std::vector<cl_device_id> devices;
  std::array<cl_platform_id, 16> platforms{};
  cl_uint count = 0;
  clGetPlatformIDs(platforms.size(), platforms.data(), &count);
  for (cl_platform_id platform : platforms) {
    std::array<cl_device_id, 16> found{};
    if (platform &&
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, found.size(), found.data(), &count) == CL_SUCCESS)
      std::ranges::copy_if(found, std::back_inserter(devices), std::identity());
  }
  return devices;
}

}  // namespace

const char* const slow_source = R"(
  kernel void k(global int* values, int rounds) {
    uint state = values[0];
    for (int round = 0; round < rounds; ++round) state = (state ^ state >> 7) * 1664525 + 1013904223;
    values[0] += 1;
    values[1] = state;
  })";

void ok(cl_int code, const char* file, int line) {
  if (code != CL_SUCCESS) throw std::runtime_error(fmt::format("{}:{}: OpenCL error {}", file, line, code));
}

cl_int status_of(cl_event event) {
  return info<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

cl_int wait_for(cl_event event) { return clWaitForEvents(1, &event); }

std::future<cl_int> callback_of(cl_event event, cl_int awaited) {
  auto promise = std::make_unique<std::promise<cl_int>>();
  auto future = promise->get_future();
  const auto keep = [](cl_event, cl_int status, void* data) {
    std::unique_ptr<std::promise<cl_int>>(static_cast<std::promise<cl_int>*>(data))->set_value(status);
  };
  ok(clSetEventCallback(event, awaited, keep, promise.release()));
  return future;
}

Ints counting(std::size_t count, int first) {
  Ints values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

Bench::Bench(const std::vector<cl_device_id>& devices)
    : device(devices.at(0)),
      context(create(clCreateContext, nullptr, devices.size(), devices.data(), nullptr, nullptr)),
      queue(create(clCreateCommandQueue, context, device, 0)) {}

Owned<cl_command_queue> Bench::queue_with(std::vector<cl_queue_properties> properties) const {
  properties.push_back(0);
  return create(clCreateCommandQueueWithProperties, context, device, properties.data());
}

Owned<cl_mem> Bench::buffer(const Ints& content, cl_mem_flags flags) const {
  return create(clCreateBuffer, context, flags | CL_MEM_COPY_HOST_PTR, content.size() * sizeof(int),
                const_cast<int*>(content.data()));
}

Owned<cl_program> Bench::source(const char* text) const {
  return create(clCreateProgramWithSource, context, 1, &text, nullptr);
}

Owned<cl_kernel> Bench::kernel(const char* text, const char* options) const {
  const auto program = source(text);
  if (clBuildProgram(program, 0, nullptr, options, nullptr, nullptr) != CL_SUCCESS)
    throw std::runtime_error(info<std::string>(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG));
  return create(clCreateKernel, program, "k");
}

Owned<cl_kernel> Bench::adder() const {
  return kernel("kernel void k(global int* values, int amount) { values[get_global_id(0)] += amount; }");
}

Owned<cl_event> Bench::run(cl_kernel kernel, std::size_t items, const Events& awaited,
                           cl_command_queue other) const {
  const std::size_t one = 1;
  return enqueue(awaited, clEnqueueNDRangeKernel, other ? other : queue.get(), kernel, 1, nullptr, &items,
                 &one);
}

Ints Bench::read(cl_mem buffer, cl_command_queue other) const {
  Ints values(info<std::size_t>(clGetMemObjectInfo, buffer, CL_MEM_SIZE) / sizeof(int));
  enqueue({}, clEnqueueReadBuffer, other ? other : queue.get(), buffer, CL_TRUE, 0,
          values.size() * sizeof(int), values.data());
  return values;
}

const std::vector<cl_device_id>& all_devices() {
  static const std::vector<cl_device_id> devices = find_devices();
  return devices;
}

std::filesystem::path library_folder() { return prefix() / LULL_LIBDIR; }

std::vector<pid_t> OnOpenCl::workers() {
  std::vector<pid_t> pids;
  for (const Status::Client& client : daemon_status().clients)
    if (client.pid == ::getpid() && client.worker_pid) pids.push_back(client.worker_pid);
  return pids;
}

}  // namespace lull::test
