#pragma once

#include <atomic>
#include <lull/error.hpp>
#include <memory>
#include <mutex>

#include "client/src/intervals.hpp"

namespace lull::detail {

// Why jobs failed. Many share one.
using Verdict = std::shared_ptr<const Error>;

// The records of one ring that ended without running to their end. Any thread may call it.
class Interruptions {
 public:
  void add(std::uint64_t sequence, const Verdict& verdict);
  // Of a launch that the program has withdrawn in time. It concerns nobody but its own job.
  void add_skipped(std::uint64_t sequence, const Error& error);

  Verdict find(std::uint64_t sequence) const;
  bool is_skipped(std::uint64_t sequence) const;

  // Counts all records up to `last` as reported. Returns the first that was not.
  Verdict report_until(std::uint64_t last);

 private:
  void add(std::uint64_t sequence, const Verdict& verdict, const std::scoped_lock<std::mutex>& lock);

  std::atomic<bool> has_any_ = false;
  mutable std::mutex mutex_;
  Intervals<Verdict> records_;
  Verdict skipped_;
  std::uint64_t reported_ = 0;
};

}  // namespace lull::detail
