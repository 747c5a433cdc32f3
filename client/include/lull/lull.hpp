// The lull client library.
//
//   auto gpu = lull::connect();
//   auto saxpy = gpu.compile_file("saxpy.cl").kernel("saxpy");
//   saxpy(lull::over(x.size()), 2.0f, x, y, int(x.size()));
//
// Handles. Client, Program, Kernel, Queue, Job, Buffer and HostArray are cheap to copy, and copies refer to
// the same thing. Each keeps alive what it needs, so they may be destroyed in any order. When the last one
// is gone the connection closes, and jobs that have not started are dropped.
//
// Threads. Any thread may make any call at any time, also on the same Client, Kernel, Queue or memory. Only
// a single Job object needs a lock if threads share it: give each thread a copy. Blocking calls of different
// threads run side by side. lull's own threads block all signals. A forked child cannot use its parent's
// handles, and gets an error if it tries: it connects for itself.
//
// Argument lifetime. Numbers and structs are copied before `submit` returns. Buffers, host arrays and kernels
// may be destroyed right after it: lull frees them when their jobs have ended. Ordinary memory, such as a
// std::vector, is taken only by calls that wait, and is not touched after they return.
//
// Errors. Every failure is a lull::Error. Handles outlive a crash or restart of the worker or the daemon.
// Jobs that were on the device then end as `interrupted`, and so does reading what they may have written,
// until it is written again. What did not survive says `device_lost` when it is used.
#pragma once

#include <filesystem>
#include <lull/queue.hpp>
#include <lull/status.hpp>
#include <memory>
#include <optional>
#include <string>

namespace lull {

// What is left empty is taken from the variable of its name, such as LULL_DEVICE or LULL_MAX_TEMP.
struct ConnectOptions {
  std::string
      device;  // "auto" (a GPU, or else the CPU), "gpu", "cpu", "cuda", "opencl", "cuda:0", "opencl:1"
  std::optional<Wait> wait;
  std::string group;  // clients that name the same group share a worker, and its faults
  std::string name;   // for `lull status`; by default the program's
  // A job that has had the device for this long ends as `timed_out`. By default, and with 0, none does.
  std::optional<std::chrono::nanoseconds> timeout;
  // How long jobs and calls wait for a daemon that has gone away: by default 30 seconds.
  std::optional<std::chrono::nanoseconds> reconnect;
  // Compute units that no other client with `units` gets; 0 for the whole device. By default LULL_UNITS.
  std::optional<std::uint32_t> units;
  // As in `Terms`.
  std::optional<Priority> priority;
  std::optional<double> limit;
  std::optional<int> max_temp;
  std::optional<std::chrono::nanoseconds> delay;
};

class LULL_API Client {
 public:
  // The language chooses the back end: OpenCL for OpenCL C, CUDA for CUDA C++, PTX and cubins.
  Program compile_file(const std::filesystem::path& file, const CompileOptions& options = {}) const;
  Program compile(std::string_view source, const CompileOptions& options = {}) const;

  // New memory is zeroed.
  template <class T>
  Buffer<T> buffer(std::size_t count) const {
    return Buffer<T>(buffer(checked_type<T>(), count));
  }
  template <class T>
  HostArray<T> host_array(std::size_t count) const {
    return HostArray<T>(host_array(checked_type<T>(), count));
  }
  Memory buffer(Type element, std::size_t count) const;
  Memory host_array(Type element, std::size_t count) const;

  template <class Array>
  auto to_device(const Array& values) const {
    auto copy = buffer<std::remove_cvref_t<decltype(*std::data(values))>>(std::size(values));
    copy.write({std::data(values), std::size(values)});
    return copy;
  }

  Queue queue(const QueueOptions& options = {}) const;

  // For event loops: from the first call on, the descriptor turns readable when a job has ended. Then call
  // `poll`, which never blocks and readies it for the next, and after that ask your jobs whether they are
  // `done`. The client owns the descriptor.
  int fd() const;
  void poll() const;

  // All that the daemon can offer this process, whatever `device` was asked for.
  const Devices& devices() const;

 private:
  friend struct detail::Access;
  Client() = default;

  template <class T>
  static constexpr Type checked_type() {
    static_assert(std::is_trivially_copyable_v<T>, "the device sees elements as plain bytes");
    return type_of<T>;
  }

  std::shared_ptr<detail::Core> core_;
};

// Connects to the daemon at LULL_SOCKET. If that is not set, finds this user's daemon or starts one.
LULL_API Client connect(const ConnectOptions& options = {});

}  // namespace lull
