#pragma once

#include <atomic>
#include <cstdint>

namespace lull::daemon {

// What the supervisor's children find open.
inline constexpr int supervisor_descriptor = 3;
inline constexpr int counters_descriptor = 4;

// A page that the worker writes and the supervisor reads, so that the counts outlive a crash.
struct WorkerCounters {
  std::atomic<std::uint64_t> jobs_started;
  std::atomic<std::uint64_t> jobs_completed;
  std::atomic<std::uint64_t> jobs_refused;
  std::atomic<std::uint64_t> launches;
  std::atomic<std::uint64_t> fused_jobs;
  std::atomic<std::uint64_t> chained_jobs;
  std::atomic<std::uint64_t> requests;  // before the first, no crash can be a client's fault
};

}  // namespace lull::daemon
