#include "client/opencl/remote/transfer.hpp"

#include "client/opencl/remote/storage.hpp"
#include "client/src/staging.hpp"

namespace lull::remote {
namespace {

// From here on, copying one piece while the bus carries another is worth an extra round trip.
constexpr std::size_t worth_pieces = 1 << 20;
// Staging a whole transfer pins that much, which takes longer than the transfer itself.
constexpr std::size_t most_staged_at_once = 16 << 20;
constexpr std::size_t most_staged_in_all = 256 << 20;

}  // namespace

Transfer::Transfer(Stream& stream, const Location& on_device, const HostLocation& on_host,
                   const Triple& extent, bool is_write)
    : stream_(stream),
      connection_(stream.connection()),
      memory_(on_device.memory),
      extent_(extent),
      is_write_(is_write),
      host_{static_cast<std::byte*>(on_host.address),
            Layout(in_bytes(extent, memory_), on_host.row_pitch, on_host.slice_pitch)},
      device_(CopyEnd::at(on_device, host_.layout.extent)),
      pinned_(find_pinned()) {}

std::optional<Place> Transfer::find_pinned() const {
  connection_.throw_if_unusable();
  if (device_.image_origin && !host_.layout.is_tight()) return std::nullopt;
  const detail::Lock lock(connection_.core->mutex());
  const auto next = connection_.pinned.upper_bound(host_.address);
  if (next == connection_.pinned.begin()) return std::nullopt;
  const auto& [start, allocation] = *std::prev(next);
  const std::size_t offset = host_.address - start;
  if (offset + host_.layout.reach() > allocation->bytes) return std::nullopt;
  return allocation->block->place(offset, host_.layout.reach());
}

HostBox Transfer::in_place() const {
  return {memory_.host_address() + (device_.place.offset - place_of(memory_).offset), device_.layout};
}

// So it is with a map in place, and its unmap.
bool Transfer::has_one_end() const {
  return memory_.host_address() && in_place().address == host_.address && device_.layout.is_tight() &&
         host_.layout.is_tight();
}

bool Transfer::is_too_large_to_stage() const {
  const std::size_t bytes = host_.layout.bytes();
  if (pinned_ || has_one_end()) return false;
  if (bytes > most_staged_at_once) return true;
  if (connection_.staged_bytes + bytes <= most_staged_in_all) return false;
  for (Track* track : connection_.tracks()) track->catch_up();
  return connection_.staged_bytes + bytes > most_staged_in_all;
}

template <class Visit>
void Transfer::for_each_read_in_the_way(Visit visit) const {
  // A staged read is delivered in its turn. The device itself keeps its own accesses in order.
  if (!is_write_ && !pinned_) return;
  for (Track* track : connection_.tracks()) {
    track->catch_up();
    if (const std::uint64_t sequence = track->last_read_into(host_, pinned_.has_value()))
      visit(*track, sequence);
  }
}

bool Transfer::would_block() const {
  bool has_to_wait = is_too_large_to_stage();
  for_each_read_in_the_way([&](Track&, std::uint64_t) { has_to_wait = true; });
  return has_to_wait;
}

Job Transfer::run(bool blocking) {
  if (host_.layout.bytes() == 0) {
    const Stream::Turn turn = blocking ? stream_.take_turn_when_idle() : stream_.take_turn();
    return stream_.mark(0);
  }
  for_each_read_in_the_way([](Track& track, std::uint64_t sequence) {
    track.lane.wait(sequence);
    track.catch_up();
  });
  if (has_one_end()) return keep_order(blocking);
  blocking |= is_too_large_to_stage();
  const bool is_in_place = memory_.host_address();
  const bool is_plain = !device_.image_origin && device_.layout.is_tight() && host_.layout.is_tight();
  if (blocking && (is_in_place || (is_plain && !pinned_ && host_.layout.bytes() >= worth_pieces))) {
    const Stream::Turn turn = stream_.take_turn_when_idle();
    return is_in_place ? copy_in_place() : copy_in_pieces();
  }
  if (is_in_place && host_.layout.bytes() <= most_staged_at_once)
    if (const Stream::Turn turn = stream_.take_turn(); stream_.is_idle()) return copy_in_place();

  Job job = pinned_ ? submit({*pinned_, host_.layout}, {}) : stage();
  if (blocking) job.wait();
  return job;
}

Job Transfer::copy_in_place() {
  const cl_ulong start = stream_.stamp();
  const HostBox buffer = in_place();
  copy_box(*connection_.core, is_write_ ? host_ : buffer, is_write_ ? buffer : host_);
  return stream_.mark(start);
}

Job Transfer::copy_in_pieces() {
  const cl_ulong start = stream_.stamp();
  detail::Allocation& allocation = *memory_.storage()->allocation;
  detail::Staging staging({&allocation, device_.place.offset - allocation.block->offset, device_.place.size});
  is_write_ ? staging.upload(host_.address) : staging.download(host_.address);
  return stream_.mark(start);
}

// Nothing has to move, but a write from that memory must wait for what earlier jobs put there.
Job Transfer::keep_order(bool blocking) {
  Stream::Turn turn = stream_.take_turn();
  Job job = stream_.mark(0, {.destination = is_write_ ? std::nullopt : std::optional(host_)});
  turn.unlock();
  if (blocking) job.wait();
  return job;
}

Job Transfer::stage() {
  const Layout tight(host_.layout.extent);
  Epilogue epilogue{.staged = connection_.allocate(tight.bytes(), false)};
  const detail::Block& block = *epilogue.staged->block;
  if (is_write_) copy_box(*connection_.core, host_, {block.host_address(), tight});
  return submit({block.place(0, tight.bytes()), tight}, std::move(epilogue));
}

Job Transfer::submit(const CopyEnd& on_host, Epilogue epilogue) {
  const Stream::Turn turn = stream_.take_turn();
  if (is_write_) return submit_copy(stream_, on_host, device_, extent_, Route::upload, std::move(epilogue));
  epilogue.destination = host_;
  return submit_copy(stream_, device_, on_host, extent_, Route::download, std::move(epilogue));
}

}  // namespace lull::remote
