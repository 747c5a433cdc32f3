#pragma once

#include "daemon/schedule/cost_model.hpp"
#include "daemon/worker/commands.hpp"

namespace lull::daemon {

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
  std::size_t count = 1;
  Load load{.calls = 1};
  bool is_timed = false;
  std::uint32_t width = 1;  // of a fan
  std::span<const Squad> squads;
};

// Chooses the cheapest way for whatever has piled up. It never waits for more.
class Batcher {
 public:
  // With `times_all`, every command goes by itself and is timed.
  Batcher(const DeviceTraits& traits, const Commands& commands, CostModel& costs, bool times_all)
      : traits_(traits), commands_(commands), costs_(costs), times_all_(times_all) {}

  // The plan is valid until the next call, and must be carried out. `is_alone` says that the first command's
  // job is the only one, and found the queue idle.
  Plan plan(const Load& in_flight, TimePoint now, bool is_alone);

 private:
  std::optional<Plan> plan_fused();
  std::optional<Plan> plan_chained(const Load& in_flight) const;
  // The one that the pending command may join, if any.
  Squad* squad_for(std::size_t index);

  const DeviceTraits& traits_;
  const Commands& commands_;
  CostModel& costs_;
  const bool times_all_;
  std::vector<Squad> squads_;
  std::size_t squads_in_use_ = 0;
  std::size_t known_not_to_fuse_ = 0;  // a count of pending commands
};

}  // namespace lull::daemon
