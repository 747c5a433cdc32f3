#pragma once

#include "daemon/worker/lane.hpp"

namespace lull::daemon {

// When several queues, of one client or of a group, each have one brief job of the same kernel waiting, the
// engine is what holds them up. Those jobs then share one fused launch and one call for their marks, on a
// stream that belongs to none of them.
class Convoys {
 public:
  explicit Convoys(WorkerCounters& counters) : counters_(counters) {}

  // Launches what can go together, and leaves the rest to the lanes. Returns whether there was any.
  bool launch(std::span<Lane* const> lanes, TimePoint now);

 private:
  bool launch_one(std::span<const Lane::Passenger> passengers, TimePoint now);
  // Null if all are in use.
  std::shared_ptr<Stream> idle_carrier(Stream& model);

  WorkerCounters& counters_;
  std::vector<std::shared_ptr<Stream>> carriers_;
  std::vector<Lane::Passenger> waiting_;
  std::vector<const Launch*> jobs_;
  std::vector<Stream::Mark> marks_;
};

}  // namespace lull::daemon
