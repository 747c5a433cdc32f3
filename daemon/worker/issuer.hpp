#pragma once

#include "daemon/worker/batcher.hpp"
#include "daemon/worker/fan.hpp"
#include "daemon/worker/flight.hpp"

namespace lull::daemon {

// Returns false, having launched none of the jobs, if the driver refuses.
bool launch_fused(Stream& stream, Fusions& fusions, Fusion& fusion, std::span<const Launch* const> jobs,
                  WorkerCounters& counters);

// Makes the driver calls for one queue's plans. A command that the device refuses costs the others nothing.
class Issuer {
 public:
  // `on_refused` gets the command's index among the pending ones.
  Issuer(const Commands& commands, Fan& fan, WorkerCounters& counters,
         std::function<void(std::size_t index, const Error&)> on_refused)
      : commands_(commands), fan_(fan), counters_(counters), on_refused_(std::move(on_refused)) {}

  // For any command but a wait. Fills in the step's jobs and timer.
  void issue(const Plan& plan, Flight::Step& step);

 private:
  Stream& main_stream_for(const Command& command, const Plan& plan);
  void issue_squad(const Squad& squad);
  void issue_chain(std::size_t count);
  void issue_one(std::size_t index, Stream& stream, std::size_t repeat = 0);

  const Commands& commands_;
  Fan& fan_;
  WorkerCounters& counters_;
  std::function<void(std::size_t, const Error&)> on_refused_;
  std::uint32_t refused_jobs_ = 0;
};

}  // namespace lull::daemon
