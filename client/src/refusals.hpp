#pragma once

#include <condition_variable>
#include <deque>
#include <lull/error.hpp>
#include <mutex>
#include <optional>

namespace lull::detail {

// The records of one ring that the device would not take. None goes unnoticed: it fails the wait for its own
// job, and if nobody has waited for that, the first wait for a later one.
class Refusals {
 public:
  void add(std::uint64_t sequence, const Error& error);
  // One that is kept elsewhere.
  void count_only();
  std::uint32_t count();
  // No more will come.
  void close();

  // Waits until `count` have been added, then throws if the record was refused or an earlier one unreported.
  void check(std::uint32_t count, std::uint64_t sequence);
  void check_unreported(std::uint32_t count);
  // Waits likewise, and concerns only the records from `first` to `last`.
  std::optional<Error> find(std::uint32_t count, std::uint64_t first, std::uint64_t last);

 private:
  struct Entry {
    std::uint64_t first;
    std::uint64_t last;
    Error error;
    bool is_reported = false;
  };

  std::unique_lock<std::mutex> await(std::uint32_t count);
  void report_earlier(std::uint64_t end);

  std::mutex mutex_;
  std::condition_variable added_;
  std::deque<Entry> entries_;
  std::uint32_t count_ = 0;
  bool is_closed_ = false;
};

}  // namespace lull::detail
