#include "daemon/worker/convoys.hpp"

#include <algorithm>

namespace lull::daemon {
namespace {

constexpr std::size_t most_carriers = 12;
constexpr std::ptrdiff_t most_passengers = 64;

// Each client has loaded the kernel for itself, but from one binary.
bool travel_together(const Lane::Passenger& one, const Lane::Passenger& other) {
  return one.launch->kernel->signature == other.launch->kernel->signature &&
         one.launch->shape == other.launch->shape && keeps_pace(one.load.time, other.load.time);
}

}  // namespace

bool Convoys::launch(std::span<Lane* const> lanes, TimePoint now) {
  waiting_.clear();
  for (Lane* lane : lanes)
    if (const auto passenger = lane->passenger()) waiting_.push_back(*passenger);

  bool has_launched = false;
  for (auto first = waiting_.begin(); first != waiting_.end();) {
    const auto end =
        std::partition(first + 1, first + std::min(waiting_.end() - first, most_passengers),
                       [&](const Lane::Passenger& other) { return travel_together(*first, other); });
    if (end - first > 1) has_launched |= launch_one({first, end}, now);
    first = end;
  }
  return has_launched;
}

bool Convoys::launch_one(std::span<const Lane::Passenger> passengers, TimePoint now) {
  const Lane::Passenger& first = passengers.front();
  Fusion* fusion = first.fusions->find(*first.launch, passengers.size());
  if (!fusion || fusion->most_jobs(*first.launch) < passengers.size()) return false;
  const std::shared_ptr<Stream> carrier = idle_carrier(first.lane->stream());
  if (!carrier) return false;

  jobs_.clear();
  marks_.clear();
  for (const Lane::Passenger& passenger : passengers) {
    jobs_.push_back(passenger.launch);
    marks_.push_back({&passenger.lane->stream(), passenger.lane->announce(1)});
  }
  if (!launch_fused(*carrier, *first.fusions, *fusion, jobs_, counters_)) return false;
  counters_.jobs_started.fetch_add(jobs_.size(), std::memory_order_relaxed);
  carrier->publish_for(marks_);
  for (const Lane::Passenger& passenger : passengers) passenger.lane->ride(carrier, passenger.load, now);
  return true;
}

std::shared_ptr<Stream> Convoys::idle_carrier(Stream& model) {
  // Its passengers hold it until they have retired.
  const auto idle = std::ranges::find(carriers_, 1, &std::shared_ptr<Stream>::use_count);
  if (idle != carriers_.end()) return *idle;
  return carriers_.size() < most_carriers ? carriers_.emplace_back(model.sibling()) : nullptr;
}

}  // namespace lull::daemon
