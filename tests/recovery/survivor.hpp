#pragma once

#include <sys/types.h>

#include <functional>
#include <lull/lull.hpp>

#include "tests/recovery/kernels.hpp"

namespace lull::test {

// A client with recovery_source loaded.
class Survivor {
 public:
  Survivor(Client client, const Program& program, std::string name);

  Job advance(const Queue& queue, const Memory& values, unsigned salt, unsigned long turns = 0) const;
  Job combine(const Queue& queue, const Memory& from, const Memory& to, unsigned long turns = 0) const;
  Job tally(const Queue& queue, const Memory& ledger, unsigned job, unsigned long turns = 0) const;
  Job crash(const Queue& queue, const Memory& values) const;

  // One that can take small host arrays with no request to the worker. NVIDIA's OpenCL makes some of those
  // wait for a running kernel.
  Queue ready_queue() const;

  // Returns when the kernel that `submit` submits has been launched.
  Job launched(const std::function<Job()>& submit) const;
  // Keeps whatever is submitted to the queue next from reaching the device for a while. Returns the first of
  // the jobs that do so.
  Job block(const Queue& queue, const Memory& values, unsigned long turns = endless) const;

  const DeviceInfo& device() const { return advance_.device(); }
  pid_t worker() const;
  // Both return when it has happened.
  void kill_worker() const;
  void stop_worker() const;

  const Client client;

 private:
  std::uint64_t launches() const;

  std::string name_;
  Kernel advance_;
  Kernel combine_;
  Kernel tally_;
  Kernel dwell_;
  Kernel crash_;
};

bool has_ended(pid_t process);

}  // namespace lull::test
