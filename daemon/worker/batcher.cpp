#include "daemon/worker/batcher.hpp"

#include "daemon/schedule/batching.hpp"
#include "daemon/worker/fan.hpp"

namespace lull::daemon {
namespace {

constexpr std::size_t most_squads = 32;

bool runs_a_kernel(const Command& command, const Launch& launch) {
  return command.kind == RecordKind::launch && !is_empty(launch.shape);
}

}  // namespace

Plan Batcher::plan(const Load& in_flight, TimePoint now, bool is_alone, RingReader* ring) {
  const bool was_in_a_run = std::exchange(is_in_a_run_, false);
  const Command& command = commands_.pending().front();
  const Launch& launch = commands_.launches().front();
  Plan plan;
  if (command.kind != RecordKind::after) {
    const CostModel::Estimate estimate = costs_.estimate(command.key, now, is_alone);
    plan.load = estimate.load;
    plan.is_timed = estimate.wants_timing || times_all_;
  }

  if (runs_a_kernel(command, launch) && !is_alone) {
    const bool may_batch = !plan.is_timed && (commands_.size() > 1 || was_in_a_run);
    std::optional<Plan> together;
    if (may_batch && command.is_independent && !known_not_to_fuse_) together = plan_fused(ring);
    if (may_batch && !together) together = plan_chained(in_flight);
    const std::uint32_t width =
        std::min(room_beside(block_count(launch.shape), traits_.compute_units), Fan::most_sides);
    if (together) {
      plan = *together;
    } else if (command.is_independent && width > 1 && !is_tiny(plan.load)) {
      plan = {Plan::Way::fanned, 1, fanned_load(plan.load, width), plan.is_timed, width};
    }
  }
  known_not_to_fuse_ -= std::min(known_not_to_fuse_, plan.count);
  return plan;
}

std::optional<Plan> Batcher::plan_fused(RingReader* ring) {
  const auto pending = commands_.pending();
  const auto launches = commands_.launches();
  squads_in_use_ = 0;
  Plan plan{.way = Plan::Way::fused, .count = 0, .load = {}};
  Squad* squad = nullptr;
  Duration time{};
  const std::size_t behind = ring ? ring->unread_bytes() / usual_record_bytes : 0;
  for (; plan.count < pending.size() && time < longest_batch; ++plan.count) {
    const Launch& launch = launches[plan.count];
    if (!pending[plan.count].is_independent || !runs_a_kernel(pending[plan.count], launch)) break;
    if (!squad || squad->jobs.size() == squad->most_jobs || !is_alike(*squad->jobs.front(), launch))
      squad = squad_for(plan.count, pending.size() - plan.count + behind);
    if (!squad) break;
    squad->jobs.push_back(&launch);
    time += squad->each.time / squad->width;
  }

  if (ring && plan.count == pending.size()) {
    const Duration share = std::max(squad->each.time / squad->width, 1ns);
    const std::size_t in_time = std::max(longest_batch - time, 0ns) / share;
    const std::size_t most = std::min(in_time, squad->most_jobs - squad->jobs.size());
    plan.repeats = commands_.repeat_last(*ring, most);
    is_in_a_run_ = plan.repeats == most || !ring->unread_bytes();
    plan.count += plan.repeats;
  }

  plan.squads = std::span(squads_).first(squads_in_use_);
  for (const Squad& each : plan.squads)
    plan.load += fused_load(each.each, each.jobs.size() + each.jobs.back()->repeats, each.width);
  // Jobs that are mostly unlike each other do better in a graph or a fan.
  const std::size_t least_for_each = squads_in_use_ == 1 ? 2 : 4;
  const bool is_worth_it = plan.count && plan.count >= least_for_each * squads_in_use_;
  // Repeats have left the ring, and no other way would launch them.
  if (is_worth_it || plan.repeats) return plan;
  known_not_to_fuse_ = plan.count;
  return std::nullopt;
}

Squad* Batcher::squad_for(std::size_t index, std::size_t waiting) {
  const Command& command = commands_.pending()[index];
  const Launch& launch = commands_.launches()[index];
  for (Squad& squad : std::span(squads_).first(squads_in_use_))
    if (squad.jobs.size() < squad.most_jobs && is_alike(*squad.jobs.front(), launch)) return &squad;
  if (squads_in_use_ == most_squads || !command.fusions) return nullptr;

  const Load each = costs_.load_for(command.key);
  const std::uint32_t width = room_beside(block_count(launch.shape), traits_.compute_units);
  // A long job that fills the chip has nothing to gain.
  if (!is_known(each) || (width == 1 && !is_tiny(each))) return nullptr;
  Fusion* fusion = command.fusions->find(launch, waiting);
  const std::size_t most_jobs = fusion ? fusion->most_jobs(launch) : 0;
  if (most_jobs < 2) return nullptr;

  if (squads_in_use_ == squads_.size()) squads_.emplace_back();
  Squad& squad = squads_[squads_in_use_++];
  squad = {command.fusions, fusion, most_jobs, each, width, std::move(squad.jobs)};
  squad.jobs.clear();
  return &squad;
}

std::optional<Plan> Batcher::plan_chained(const Load& in_flight) const {
  const auto pending = commands_.pending();
  const auto launches = commands_.launches();
  std::optional<Plan> longest;
  Load jobs;
  for (const std::size_t most = chain_length(pending.size(), in_flight); jobs.calls < most;) {
    const std::size_t index = jobs.calls;
    if (!runs_a_kernel(pending[index], launches[index]) || !launches[index].kernel->chains) break;
    const Load job = costs_.load_for(pending[index].key);
    if (!is_tiny(job)) break;
    jobs += job;
    if (jobs.calls == chain_length(jobs.calls, in_flight))
      longest = {Plan::Way::chained, jobs.calls, chain_load(jobs)};
  }
  return longest;
}

}  // namespace lull::daemon
