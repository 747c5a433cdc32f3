#pragma once

#include <deque>
#include <optional>

#include "client/opencl/remote/host_box.hpp"
#include "client/opencl/remote/job.hpp"
#include "client/src/allocation.hpp"

namespace lull::remote {

// What is left for the client to do once a record has finished.
struct Epilogue {
  std::uint64_t sequence = 0;

  // Of a wait. The worker may report the two queues in either order, and the program must not see that.
  Track* awaited = nullptr;
  std::uint64_t awaited_sequence = 0;
  std::shared_ptr<const Times> awaited_times;

  std::unique_ptr<detail::Allocation> staged;  // the data of a read or write, tightly packed
  std::optional<HostBox> destination;          // of a read; the device fills it if nothing is staged
  bool may_have_printed = false;

  std::shared_ptr<Times> times;  // comes with the time of the call
  bool is_measured = false;      // or else `times` tell how long it took

  bool is_empty() const { return !awaited && !staged && !destination && !may_have_printed && !times; }
};

// A lane and its epilogues. It lasts as long as the connection, and serves one queue after another.
class Track {
 public:
  Track(Connection& connection, detail::Lane& lane) : lane(lane), connection_(connection) {}

  // In the order of their records.
  void add(Epilogue epilogue);
  // The oldest record that has one left, or `no_wish`.
  std::uint64_t first_due() const { return first_due_; }

  // Runs the epilogues of all finished records, unless those up to `sequence` have run.
  void catch_up(std::uint64_t sequence = no_wish - 1);

  // The last read that has yet to fill some of `box`, or 0.
  std::uint64_t last_read_into(const HostBox& box, bool only_staged) const;

  detail::Lane& lane;

 private:
  void run_until(std::uint64_t sequence);
  void run(Epilogue& epilogue);
  void stamp(const Epilogue& epilogue);

  Connection& connection_;
  std::atomic<std::uint64_t> first_due_ = no_wish;
  std::atomic<std::size_t> reads_ = 0;
  // Guarded by the connection's `finishing`.
  std::deque<Epilogue> epilogues_;
  cl_ulong last_end_ = 0;
};

}  // namespace lull::remote
