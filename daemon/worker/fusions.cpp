#include "daemon/worker/fusions.hpp"

namespace lull::daemon {
namespace {

constexpr std::size_t crowd = 128;

// Building one takes a core for tens of milliseconds, and loading it drains the device.
constexpr std::size_t worth_a_usual_table = 64;
constexpr std::size_t worth_a_large_table = 1'000'000;
constexpr std::size_t most_variants = 256;

Fusions::Variant variant_of(const Launch& launch, std::uint32_t table_bytes) {
  return {launch.kernel->signature, std::uint32_t(block_count(launch.shape, 2)), table_bytes};
}

}  // namespace

Fusion* Fusions::find(const Launch& launch, std::size_t waiting) {
  Fusion* const usual = find(variant_of(launch, usual_table), waiting, worth_a_usual_table);
  if (!usual || waiting < crowd) return usual;
  Fusion* const large = find(variant_of(launch, large_table), waiting, worth_a_large_table);
  return large ? large : usual;
}

Fusion* Fusions::find(Variant variant, std::size_t waiting, std::size_t worth_building) {
  if (entries_.size() >= most_variants && !entries_.contains(variant)) return nullptr;
  Entry& entry = entries_[variant];
  if (entry.missed < worth_building && (entry.missed += waiting) >= worth_building)
    build_(weak_from_this(), variant);
  return entry.is_withdrawn ? nullptr : entry.fusion.get();
}

void Fusions::withdraw(const Launch& launch) {
  entries_[variant_of(launch, usual_table)].is_withdrawn = true;
}

}  // namespace lull::daemon
