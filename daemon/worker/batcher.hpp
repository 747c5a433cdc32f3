#pragma once

#include "daemon/schedule/cost_model.hpp"
#include "daemon/worker/commands.hpp"

namespace lull::daemon {

// For guessing how many records a ring holds.
inline constexpr std::size_t usual_record_bytes = 128;

// Independent jobs of one kernel and shape, for one fused launch.
struct Squad {
  Fusions* fusions = nullptr;
  Fusion* fusion = nullptr;
  std::size_t most_jobs = 0;
  Load each;
  std::uint32_t width = 1;
  std::vector<const Launch*> jobs;
};

// How the first of a queue's pending commands go to the device.
struct Plan {
  enum class Way { alone, fanned, fused, chained };

  Way way = Way::alone;
  std::size_t count = 1;  // with the repeats
  Load load{.calls = 1};
  bool is_timed = false;
  std::uint32_t width = 1;  // of a fan
  std::span<const Squad> squads;
  std::size_t repeats = 0;
};

// Chooses the cheapest way for whatever has piled up. It never waits for more.
class Batcher {
 public:
  // With `times_all`, every command goes by itself and is timed.
  Batcher(const DeviceTraits& traits, Commands& commands, CostModel& costs, bool times_all)
      : traits_(traits), commands_(commands), costs_(costs), times_all_(times_all) {}

  // The plan is valid until the next call, and must be carried out. `is_alone` says that the first command's
  // job is the only one, and found the queue idle. A fused launch goes on with the repeats in `ring`, if that
  // is given.
  Plan plan(const Load& in_flight, TimePoint now, bool is_alone, RingReader* ring);

  // Whether the last plan took repeats, or could have.
  bool is_in_a_run() const { return is_in_a_run_; }

 private:
  std::optional<Plan> plan_fused(RingReader* ring);
  std::optional<Plan> plan_chained(const Load& in_flight) const;
  // The one that the pending command may join, if any.
  Squad* squad_for(std::size_t index, std::size_t waiting);

  const DeviceTraits& traits_;
  Commands& commands_;
  CostModel& costs_;
  const bool times_all_;
  std::vector<Squad> squads_;
  std::size_t squads_in_use_ = 0;
  bool is_in_a_run_ = false;
  std::size_t known_not_to_fuse_ = 0;  // a count of pending commands
};

}  // namespace lull::daemon
