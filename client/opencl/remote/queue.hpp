#pragma once

#include "client/opencl/remote/job.hpp"
#include "client/opencl/remote/memory.hpp"
#include "client/opencl/remote/program.hpp"

namespace lull::remote {

class Stream;

struct QueueOptions {
  Wait wait = Wait::automatic;
  bool is_profiled = false;
  cl_uint priority = 0;  // a CL_QUEUE_PRIORITY_..._KHR, which counts if the driver has them; or 0
};

struct Sampler {
  cl_bool normalized_coordinates = CL_FALSE;
  cl_addressing_mode addressing = CL_ADDRESS_NONE;
  cl_filter_mode filter = CL_FILTER_NEAREST;
};

// The parameter's kind decides which member counts.
struct Argument {
  std::span<const std::byte> value;
  const Memory* memory = nullptr;  // a buffer, which may be null, or an image
  std::size_t local_bytes = 0;
  Sampler sampler;
};

// Axes beyond `dimensions` are ignored.
struct Range {
  cl_uint dimensions = 1;
  Triple offset{};
  Triple global{};
  Triple local{};  // all zero leaves it to the driver
};

// Runs its jobs in order, on one device. The worker sees each at once, so there is nothing to flush. Calls
// copy their arguments and return with no word from the worker. They block only while the queue is full, at
// some 10,000 unfinished jobs or 1,000 profiled ones, and that ends by itself: no job here waits for the
// program.
class Queue {
 public:
  // May block for an exchange with the worker.
  Queue(const Device& device, const QueueOptions& options);
  Queue(const Queue&) = delete;
  ~Queue();

  // Later jobs start after `job`, which is of the same Device, has ended or failed.
  void after(const Job& job);
  // A job that does nothing, and so ends with all before it, waits included. It never reaches the worker.
  Job mark();

  // `kernel` counts in `program.kernels()`. There is an argument for each parameter.
  Job launch(const Program& program, std::size_t kernel, const Range& range,
             std::span<const Argument> arguments);

  // Between any two buffers or images.
  Job copy(const Location& from, const Location& to, const Triple& extent);
  // A buffer's `extent[0]` bytes with a pattern of up to 128, or an image's pixels with a colour of 16.
  Job fill(const Location& to, const Triple& extent, std::span<const std::byte> pattern);

  // With `blocking` these return when the job has ended, and take their place in the queue at some moment
  // before. Without it, they block only if `would_block` says so, and `from` may be read at any time from the
  // call until the job's end.
  Job read(const Location& from, const HostLocation& to, const Triple& extent, bool blocking);
  Job write(const HostLocation& from, const Location& to, const Triple& extent, bool blocking);

  // Whether the transfer is too large to set aside, or is a write from memory that an unfinished read on this
  // Device has yet to fill. It is right all the same, but had better be made by a thread that may wait.
  bool would_block(const Location& on_device, const HostLocation& on_host, const Triple& extent,
                   bool is_write) const;

  // The code of the first job that the driver has refused since the last call, or CL_SUCCESS.
  cl_int take_failure();

 private:
  std::unique_ptr<Stream> stream_;
};

}  // namespace lull::remote
