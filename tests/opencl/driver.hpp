// Runs a suite through the real ICD loader and lull's driver, once for each OpenCL device.
#pragma once

#include <CL/cl_ext.h>
#include <gmock/gmock.h>

#include <filesystem>
#include <future>
#include <memory>
#include <string>
#include <vector>

namespace lull::test {

struct Release {
  void operator()(cl_device_id device) const { clReleaseDevice(device); }
  void operator()(cl_context context) const { clReleaseContext(context); }
  void operator()(cl_command_queue queue) const { clReleaseCommandQueue(queue); }
  void operator()(cl_mem memory) const { clReleaseMemObject(memory); }
  void operator()(cl_sampler sampler) const { clReleaseSampler(sampler); }
  void operator()(cl_program program) const { clReleaseProgram(program); }
  void operator()(cl_kernel kernel) const { clReleaseKernel(kernel); }
  void operator()(cl_event event) const { clReleaseEvent(event); }
};

template <class Handle>
class Owned : public std::unique_ptr<std::remove_pointer_t<Handle>, Release> {
 public:
  explicit Owned(Handle handle = nullptr) { this->reset(handle); }
  operator Handle() const { return this->get(); }
};

using Ints = std::vector<int>;
using Events = std::vector<cl_event>;

// Throws unless it is CL_SUCCESS.
void ok(cl_int code, const char* file = __builtin_FILE(), int line = __builtin_LINE());

// These two supply the last argument of a call that makes an object.
template <class Function, class... Arguments>
auto create(Function function, const Arguments&... arguments) {
  cl_int code = 1;
  Owned object(function(arguments..., &code));
  ok(code);
  return object;
}

template <class Function, class... Arguments>
cl_int refusal_of(Function function, const Arguments&... arguments) {
  cl_int code = 1;
  const Owned object(function(arguments..., &code));
  return code;
}

// The same for a command's wait list and event.
template <class Function, class... Arguments>
Owned<cl_event> enqueue(const Events& awaited, Function function, const Arguments&... arguments) {
  cl_event event = nullptr;
  ok(function(arguments..., awaited.size(), awaited.empty() ? nullptr : awaited.data(), &event));
  return Owned(event);
}

// And for the last three of a query.
template <class T, class Function, class... Arguments>
T info(Function function, const Arguments&... arguments) {
  std::size_t size = 0;
  ok(function(arguments..., 0, nullptr, &size));
  if constexpr (std::is_same_v<T, std::string>) {
    std::vector<char> text(size);
    ok(function(arguments..., size, text.data(), nullptr));
    return text.data();
  } else {
    std::array<T, 1> value{};
    EXPECT_EQ(size, sizeof value);
    ok(function(arguments..., sizeof value, value.data(), nullptr));
    return value[0];
  }
}

template <class... Values>
void set_arguments(cl_kernel kernel, const Values&... values) {
  cl_uint index = 0;
  // An `Owned` is laid out as its handle.
  (ok(clSetKernelArg(kernel, index++, sizeof values, &values)), ...);  // NOLINT(bugprone-sizeof-expression)
}

cl_int status_of(cl_event event);
cl_int wait_for(cl_event event);
std::future<cl_int> callback_of(cl_event event, cl_int awaited = CL_COMPLETE);
Ints counting(std::size_t count, int first = 0);

// A context, with a queue on its first device.
struct Bench {
  explicit Bench(const std::vector<cl_device_id>& devices);

  Owned<cl_command_queue> queue_with(std::vector<cl_queue_properties> properties) const;
  Owned<cl_mem> buffer(const Ints& content, cl_mem_flags flags = 0) const;
  Owned<cl_program> source(const char* text) const;
  Owned<cl_kernel> kernel(const char* text, const char* options = "") const;
  // add(global int* values, int amount)
  Owned<cl_kernel> adder() const;
  Owned<cl_event> user_event() const { return create(clCreateUserEvent, context); }

  // On `queue` unless another is given.
  Owned<cl_event> run(cl_kernel kernel, std::size_t items, const Events& awaited = {},
                      cl_command_queue other = nullptr) const;
  Ints read(cl_mem buffer, cl_command_queue other = nullptr) const;

  cl_device_id device;
  Owned<cl_context> context;
  Owned<cl_command_queue> queue;
};

// Its kernel `k(global int* values, int rounds)` adds 1 to values[0], and takes some nanoseconds a round.
extern const char* const slow_source;

// The first call starts a private daemon, and points the loader at lull's driver.
const std::vector<cl_device_id>& all_devices();
std::filesystem::path library_folder();

// The parameter counts in `all_devices`.
class OnOpenCl : public testing::TestWithParam<std::size_t>, protected Bench {
 protected:
  OnOpenCl() : Bench({all_devices().at(GetParam())}) {}

  // The workers that serve this process.
  static std::vector<pid_t> workers();
};

}  // namespace lull::test

// With no device at all, the tests fail.
#define LULL_ON_EVERY_OPENCL_DEVICE(suite) \
  INSTANTIATE_TEST_SUITE_P(, suite,        \
                           testing::Range<std::size_t>(0, std::max<std::size_t>(all_devices().size(), 1)))
