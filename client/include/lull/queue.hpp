#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <lull/program.hpp>
#include <memory>
#include <optional>
#include <span>

namespace lull {

namespace detail {
class Core;
class Lane;
class QueueState;

// One record of one ring.
struct Position {
  Lane* lane = nullptr;
  std::uint64_t sequence = 0;
};

struct Ticket {
  Position main;  // the kernel or copy itself, between its transfers
  Position last;
  std::chrono::steady_clock::time_point submitted;
};
}  // namespace detail

struct QueueOptions {
  // Declares the queue's jobs independent of each other, so that they may run in any order or at once. Those
  // of one kernel and shape that pile up then share a launch.
  bool unordered = false;
  // Measures each job on the device, for `JobTimes::running`. Costs some microseconds and a wake-up a job.
  bool timed = false;
  // By default, the client's.
  std::optional<Wait> wait;
};

struct JobTimes {
  using Duration = std::chrono::nanoseconds;

  Duration total;                   // from `submit` until this handle's wait first saw the end
  std::optional<Duration> queued;   // from `submit` until the launch; kept for a queue's last 1,000 or so
  std::optional<Duration> running;  // the kernel or copy alone; kept likewise, by timed queues
};

// Dropping a handle does not affect its job.
class LULL_API Job {
 public:
  Job() = default;  // has ended already

  // Sleeps until the job ends, and throws if it failed. Signals do not cut the wait short.
  void wait();
  // The same, but gives up and returns false after `timeout`.
  bool wait_for(std::chrono::nanoseconds timeout);
  // Whether `wait` would return, or throw, at once.
  bool done() const;
  // Returns without waiting for the job's end. A kernel that has not reached the device is skipped when its
  // turn comes, as if it had never been submitted. One that has, and runs for 100 ms more, is stopped by
  // ending the worker, and what it may have written is in doubt. Either ends as `cancelled`. Any other job
  // completes.
  void cancel() const;
  // Waits first. An unordered queue has to be `timed` for this.
  JobTimes times();

 private:
  friend struct detail::Access;

  detail::SoloSharedPtr<detail::Core> core_;
  detail::Ticket ticket_;
  std::chrono::steady_clock::time_point seen_done_;
  bool is_copy_ = false;
};

// Runs jobs in the order of their submission. Jobs of different queues run side by side, except that a job
// waits for earlier ones that write the memory it uses, or that read the memory it writes.
class LULL_API Queue {
 public:
  // Returns at once unless the queue is full, and then sleeps until there is room. Arrays must be buffers or
  // host arrays. A host array goes to the device before the kernel, and back unless its parameter is const.
  template <class... Arguments>
  Job submit(const Kernel& kernel, const Shape& shape, const Arguments&... arguments) const {
    return *enqueue(kernel, shape, std::array<Argument, sizeof...(Arguments)>{Argument(arguments)...}, true);
  }

  // Returns nothing if the queue is full. It never waits for room, but the first use of a queue or of new
  // memory takes an exchange with the worker, as it does in `submit`.
  template <class... Arguments>
  std::optional<Job> try_submit(const Kernel& kernel, const Shape& shape,
                                const Arguments&... arguments) const {
    return enqueue(kernel, shape, std::array<Argument, sizeof...(Arguments)>{Argument(arguments)...}, false);
  }

  // Both of the above, for arguments that are known only at run time.
  std::optional<Job> enqueue(const Kernel& kernel, const Shape& shape, std::span<const Argument> arguments,
                             bool wait_for_room = true) const;

  // Between any two buffers or host arrays of one type and size that do not overlap.
  Job copy(const Memory& from, const Memory& to) const;

  // Jobs submitted here from now on start after `job` has ended. If it is interrupted, so are those that
  // wait.
  void after(const Job& job) const;

  // The same as `submit`, but neither this job nor the queue's later ones start before `time`.
  template <class... Arguments>
  Job submit_at(std::chrono::steady_clock::time_point time, const Kernel& kernel, const Shape& shape,
                const Arguments&... arguments) const {
    hold_until(time, kernel);
    return submit(kernel, shape, arguments...);
  }
  // Its first half, for `enqueue`.
  void hold_until(std::chrono::steady_clock::time_point time, const Kernel& kernel) const;

  // Waits for all jobs submitted so far, and throws if one was interrupted that no wait has told of.
  void wait() const;

 private:
  friend struct detail::Access;
  Queue() = default;

  std::shared_ptr<detail::QueueState> state_;
};

}  // namespace lull
