// The driver's own threads. They start on demand, block all signals, and never wake while idle.
#pragma once

#include <functional>

#include "client/opencl/remote/queue.hpp"

namespace lull::icd {

using Task = std::function<void()>;

// Starts at once, however many other tasks are blocked.
void run_in_background(Task task);

// A job and its place in line. Make it right after the job.
struct Turn {
  Turn() = default;  // has ended already
  Turn(const void* queue, remote::Job job);

  const void* queue = nullptr;
  std::uint64_t number = 0;
  remote::Job job;
};

// Ends with all that is now in the stream. For destructors: a lost worker has nothing left to wait for.
Turn end_of(remote::Queue& stream) noexcept;

// One thread runs all of these tasks, those of a queue in the order of its jobs.
void run_when_ended(Turn turn, Task task);

}  // namespace lull::icd
