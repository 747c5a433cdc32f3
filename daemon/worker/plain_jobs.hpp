#pragma once

#include <mutex>

#include "daemon/worker/tenancy.hpp"
#include "proto/lull.pb.h"
#include "proto/ring_writer.hpp"

namespace lull::daemon {

// Runs one connection's `Submit` messages. It does what the client library would, with a ring of its own, so
// these jobs meet the same checks and the same scheduler as all others.
class PlainJobs {
 public:
  explicit PlainJobs(Tenancy& tenancy) : tenancy_(tenancy), ring_(tenancy.doorbell()) {}

  // Blocks until the job has ended. One at a time.
  wire::Result run(const wire::Submit& job);

  // From any thread. The job under way ends with this error.
  void refuse(const Error& error);
  void abandon();

 private:
  struct Array {
    std::size_t index;
    const std::string* content;  // null if zeroed
    std::uint64_t offset;
    std::uint64_t bytes;
    bool is_output;
  };

  const DeviceTraits& traits() const { return tenancy_.workshop().device().traits(); }
  const KernelLayout& kernel_for(const wire::Submit& job);
  const LoadedProgram& loaded(const std::shared_ptr<const Binary>& binary);
  static std::vector<Array> set_arguments(const wire::Submit& job, const KernelLayout& kernel,
                                          LaunchBuilder& launch);
  void reserve(std::uint64_t bytes);
  void submit_and_wait(LaunchBuilder& launch, const std::vector<Array>& arrays);

  Tenancy& tenancy_;
  RingWriter ring_;
  std::vector<std::shared_ptr<const LoadedProgram>> programs_;  // the most recently used first
  std::optional<SharedMemory> host_memory_;
  bool has_queue_ = false;

  std::atomic<bool> is_abandoned_ = false;
  std::mutex refusal_mutex_;
  std::optional<Error> refusal_;
};

}  // namespace lull::daemon
