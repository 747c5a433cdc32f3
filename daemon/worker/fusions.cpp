#include "daemon/worker/fusions.hpp"

namespace lull::daemon {
namespace {

// Building one takes a core for tens of milliseconds, and loading it drains the device.
constexpr std::size_t worth_building = 64;
constexpr std::size_t most_variants = 256;

Fusions::Variant variant_of(const Launch& launch) {
  return {launch.kernel->signature, std::uint32_t(block_count(launch.shape, 2))};
}

}  // namespace

Fusion* Fusions::find(const Launch& launch, std::size_t waiting) {
  const Variant variant = variant_of(launch);
  if (entries_.size() >= most_variants && !entries_.contains(variant)) return nullptr;
  Entry& entry = entries_[variant];
  if (entry.missed < worth_building && (entry.missed += waiting) >= worth_building)
    build_(weak_from_this(), variant);
  return entry.is_withdrawn ? nullptr : entry.fusion.get();
}

void Fusions::withdraw(const Launch& launch) { entries_[variant_of(launch)].is_withdrawn = true; }

}  // namespace lull::daemon
