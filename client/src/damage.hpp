#pragma once

#include <lull/queue.hpp>

#include "client/src/interruptions.hpp"
#include "proto/records.hpp"

namespace lull::detail {

// The memory whose content is in doubt or gone.
class Damage {
 public:
  bool empty() const { return harms_.empty(); }

  // `job` is the end of the one that was to write it, if any.
  void add(Place place, const Verdict& verdict, Position job = {});
  void add(Damage&& other);
  void clear(Place place) { harms_.erase(start_of(place), start_of(place) + place.size); }
  Verdict find(Place place) const;

  // The program has been told that the jobs which end at these records failed.
  void note_reported(const Lane& lane, std::uint64_t first, std::uint64_t last);
  // Throws if any of it is damaged. The program writes a host array unseen, and so is told only once.
  void check(Place place, bool is_host_array);

 private:
  struct Harm {
    Verdict verdict;
    const Lane* lane;
    std::uint64_t sequence;
    bool is_reported = false;

    bool operator==(const Harm&) const = default;
  };

  static std::uint64_t start_of(Place place) { return std::uint64_t(place.region) << 44 | place.offset; }

  Intervals<Harm> harms_;
};

}  // namespace lull::detail
