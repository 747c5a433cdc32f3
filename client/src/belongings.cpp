#include "client/src/belongings.hpp"

#include "proto/fail.hpp"
#include "proto/messages.hpp"

namespace lull::detail {

void Belongings::note(const wire::Request& request, int descriptor, std::optional<Key> key,
                      wire::Reply& reply, Descriptor passed) {
  if (request.has_load()) {
    // The source's headers may have changed by then.
    wire::Load& load = *entries_[{Kind::program, request.load().program()}].request.mutable_load();
    load.set_program(request.load().program());
    load.set_binary(std::move(*reply.mutable_loaded()->mutable_binary()));
  } else if (reply.has_deed() && !passed) {
    reply = failure_reply(reply.id(),
                          Error(ErrorCode::out_of_memory,
                                "cannot keep more device memory: too many files are open (ulimit -n)"));
  } else if (reply.has_deed()) {
    Entry& entry = entries_[{Kind::region, request.add_region().region()}];
    entry = {request, passed.get(), std::move(passed)};
    entry.request.mutable_add_region()->set_address(reply.deed().address());
  } else {
    if (request.has_add_region()) key = {Kind::region, request.add_region().region()};
    if (request.has_open_queue()) key = {Kind::queue, request.open_queue().queue()};
    if (key) entries_[*key] = {request, descriptor};
  }
}

void Belongings::note_release(const wire::Request& request) {
  entries_.erase(request.has_unload() ? Key(Kind::program, request.unload())
                                      : Key(Kind::region, request.release_region()));
}

std::optional<Belongings::Parcel> Belongings::after(std::optional<Key> former) const {
  const auto next = former ? entries_.upper_bound(*former) : entries_.begin();
  if (next == entries_.end()) return std::nullopt;
  const auto& [key, entry] = *next;
  Parcel parcel{key, entry.request, entry.descriptor < 0 ? Descriptor() : duplicate(entry.descriptor)};
  if (key.first == Kind::queue)
    parcel.request.mutable_open_queue()->set_more_follow(std::next(next) != entries_.end());
  return parcel;
}

std::vector<Place> Belongings::mortal_regions() const {
  std::vector<Place> regions;
  for (const auto& [key, entry] : entries_)
    if (const std::uint64_t bytes = entry.request.add_region().device_bytes(); bytes && !entry.deed)
      regions.emplace_back(RegionId(key.second), 0, bytes);
  return regions;
}

}  // namespace lull::detail
