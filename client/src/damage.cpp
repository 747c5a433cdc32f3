#include "client/src/damage.hpp"

#include "proto/fail.hpp"

namespace lull::detail {

void Damage::add(Place place, const Verdict& verdict, Position job) {
  harms_.assign(start_of(place), start_of(place) + place.size, {verdict, job.lane, job.sequence});
}

void Damage::add(Damage&& other) {
  for (auto& [end, entry] : other.harms_.by_end()) harms_.assign(entry.begin, end, std::move(entry.value));
}

Verdict Damage::find(Place place) const {
  const Harm* harm =
      harms_.find(start_of(place), start_of(place) + place.size, [](const Harm&) { return true; });
  return harm ? harm->verdict : nullptr;
}

void Damage::note_reported(const Lane& lane, std::uint64_t first, std::uint64_t last) {
  for (auto& range : harms_.by_end()) {
    Harm& harm = range.second.value;
    harm.is_reported |= harm.lane == &lane && first <= harm.sequence && harm.sequence <= last;
  }
}

void Damage::check(Place place, bool is_host_array) {
  const Harm* harm = harms_.find(start_of(place), start_of(place) + place.size,
                                 [&](const Harm& each) { return !is_host_array || !each.is_reported; });
  const Verdict verdict = harm ? harm->verdict : nullptr;
  if (is_host_array) clear(place);
  if (!verdict) return;
  fail(verdict->code() == ErrorCode::device_lost ? ErrorCode::device_lost : ErrorCode::interrupted,
       "this {} holds no valid data until {}: {}", is_host_array ? "host array" : "buffer",
       is_host_array ? "it is filled again" : "a write or copy replaces it", verdict->what());
}

}  // namespace lull::detail
