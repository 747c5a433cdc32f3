#pragma once

#include <atomic>
#include <optional>

#include "client/opencl/remote/device.hpp"

namespace lull::remote {

class Track;

// Nanoseconds on the clock of `now`. A job starts no earlier than the call that made it, nor before its
// queue's previous job has ended.
struct Times {
  cl_ulong start = 0;
  cl_ulong end = 0;
};

// CLOCK_MONOTONIC.
cl_ulong now();

// A command in a queue. It is cheap to copy, and dropping it has no effect on the command.
//
// Whichever call first sees a job's end also finishes that job and those that it came after: it copies the
// data of reads to where they were to go, and writes what kernels have printed to standard output.
class Job {
 public:
  Job() = default;  // has ended already

  // CL_SUBMITTED, CL_RUNNING, CL_COMPLETE, or a negative code if this very job failed or its worker was lost.
  cl_int status() const;
  // Blocks, in the way that the job's queue waits. Returns the last status.
  cl_int wait() const;
  // Blocks until the driver has been given a launch, and throws if it refused. That is not reported again.
  void await_acceptance() const;
  // Of a job that has ended in a profiled queue, however long ago.
  Times times() const;
  // Why a job failed, in words for the user.
  std::string reason() const;

 private:
  friend class Watcher;
  friend class Stream;

  bool has_ended() const;
  // Finishes a job that has ended.
  std::optional<Error> failure() const;

  std::shared_ptr<Connection> connection_;
  Track* track_ = nullptr;
  std::uint64_t first_ = 0;  // its records; none if this is greater than `last_`
  std::uint64_t last_ = 0;
  std::shared_ptr<Times> times_;
};

// Lets one thread sleep on jobs of any queues and devices.
class Watcher {
 public:
  // Blocks until one of `jobs` has ended, or `wake` has been called since this last returned. Of each queue,
  // the oldest job is enough.
  void sleep(std::span<const Job> jobs);
  void wake();

 private:
  std::atomic<bool> is_woken_ = false;
};

}  // namespace lull::remote
