#include "client/src/staging.hpp"

#include <cstring>

#include "client/src/bulk_copy.hpp"
#include "client/src/transfer.hpp"

namespace lull::detail {
namespace {

// Each piece costs the worker a wake-up, but the first and the last overlap with nothing.
constexpr std::uint64_t smallest_piece = 512 << 10;
constexpr std::uint64_t largest_piece = 4 << 20;
constexpr std::uint64_t core_cache_bytes = 2 << 20;

std::uint64_t piece_bytes_for(std::uint64_t bytes, std::size_t threads) {
  const std::uint64_t share = (bytes + threads - 1) / threads;
  const std::uint64_t count = std::max(std::min<std::uint64_t>(share / smallest_piece, 2),
                                       (share + largest_piece - 1) / largest_piece);
  return std::min(bytes, round_up((share + count - 1) / count, 4096));
}

}  // namespace

Staging::Staging(const Span& on_device)
    : on_device_(on_device),
      threads_(Copiers::threads_for(on_device.bytes)),
      piece_bytes_(piece_bytes_for(on_device.bytes, threads_)),
      pieces_((on_device.bytes + piece_bytes_ - 1) / piece_bytes_),
      slots_(std::min(pieces_, 2 * threads_)),
      pinned_(on_device.allocation->core, nullptr, slots_ * piece_bytes_),
      queue_(pinned_.core, {}, false) {}

template <class Handle>
void Staging::for_each_piece(Handle handle) {
  pinned_.core->copiers().run(threads_, [&](std::size_t thread) {
    for (std::size_t piece = thread; piece < pieces_; piece += threads_) handle(piece);
  });
}

void Staging::upload(const std::byte* from) {
  for_each_piece([&](std::size_t piece) {
    const Span pinned = slot(piece);
    await_slot(piece);
    copy(pinned.host_address(), from + piece * piece_bytes_, pinned.bytes);
    under_way_[piece % slots_] = queue_.copy(pinned, on_device(piece));
  });
  under_way_.front() = queue_.last();
  await_slot(0);
}

void Staging::download(std::byte* to) {
  const auto fetch = [&](std::size_t piece) {
    if (piece < pieces_) under_way_[piece % slots_] = queue_.copy(on_device(piece), slot(piece));
  };
  for (std::size_t piece = 0; piece < slots_; ++piece) fetch(piece);
  for_each_piece([&](std::size_t piece) {
    const Span pinned = slot(piece);
    await_slot(piece);
    copy(to + piece * piece_bytes_, pinned.host_address(), pinned.bytes);
    fetch(piece + slots_);
  });
}

Span Staging::on_device(std::size_t piece) const {
  return on_device_.part(piece * piece_bytes_,
                         std::min(piece_bytes_, on_device_.bytes - piece * piece_bytes_));
}

Span Staging::slot(std::size_t piece) {
  return {&pinned_, piece % slots_ * piece_bytes_, on_device(piece).bytes};
}

void Staging::await_slot(std::size_t piece) const {
  // Unless a kernel is in the way, even a slow bus has carried all slots by then.
  constexpr std::uint64_t bytes_a_nanosecond = 8;
  const Ticket& ticket = under_way_[piece % slots_];
  if (ticket.last.lane && pieces_ > 1)
    ticket.last.lane->nap_until_ended(ticket.last.sequence,
                                      100us + Duration(pinned_.bytes / bytes_a_nanosecond));
  wait_for(ticket);
}

void Staging::copy(std::byte* to, const std::byte* from, std::uint64_t bytes) const {
  // What fits in the core's cache had better stay there.
  if (on_device_.bytes > core_cache_bytes) return stream_bytes(to, from, bytes);
  std::memcpy(to, from, bytes);
}

}  // namespace lull::detail
