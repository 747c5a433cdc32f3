#include "client/src/transfer.hpp"

#include <cstring>

#include "client/src/staging.hpp"

namespace lull::detail {
namespace {

// Null if it is on a device.
std::byte* address_on_host(const Span& span) {
  span.allocation->core->throw_if_inherited();
  const Lock lock(span.allocation->core->mutex());
  return span.allocation->block->slab.host ? span.host_address() : nullptr;
}

Session& home_of(const Allocation& buffer) {
  const Lock lock(buffer.core->mutex());
  return *buffer.home;
}

// Unlike a kernel, a transfer can be repeated.
template <class Transfer>
void despite_interruptions(Transfer transfer) {
  constexpr int most_tries = 5;
  for (int tries = 1;; ++tries) try {
      return transfer();
    } catch (const Error& error) {
      if (error.code() != ErrorCode::interrupted || tries == most_tries) throw;
    }
}

}  // namespace

void copy_on_host(Core& core, std::byte* to, const std::byte* from, std::uint64_t bytes) {
  const bool overlap = to < from + bytes && from < to + bytes;
  const std::size_t threads = overlap ? 1 : Copiers::threads_for(bytes);
  core.copiers().run(threads, [&](std::size_t thread) {
    const std::uint64_t begin = bytes * thread / threads;
    std::memmove(to + begin, from + begin, bytes * (thread + 1) / threads - begin);
  });
}

void write_span(const Span& to, const std::byte* from) {
  if (to.bytes == 0) return;
  Allocation& allocation = *to.allocation;
  if (std::byte* address = address_on_host(to)) {
    allocation.wait_for_conflicts(to.offset, to.bytes, true);
    if (allocation.core->has_lost_a_worker()) {
      const Lock lock(allocation.core->mutex());
      to.note_overwritten();
    }
    return copy_on_host(*allocation.core, address, from, to.bytes);
  }
  despite_interruptions([&] {
    Staging staging(to);
    Lock lock(allocation.core->mutex());
    const bool spares_zeroing =
        to.bytes == allocation.bytes && std::exchange(allocation.needs_zeroing, false);
    lock.unlock();
    try {
      staging.upload(from);
    } catch (const Error&) {
      lock.lock();
      allocation.needs_zeroing |= spares_zeroing;
      throw;
    }
    try {
      to.check();
    } catch (const Error& error) {
      fail(ErrorCode::interrupted, "the write was interrupted, and {}", error.what());
    }
  });
}

void read_span(const Span& from, std::byte* to) {
  if (from.bytes == 0) return;
  if (const std::byte* address = address_on_host(from)) {
    from.allocation->wait_for_conflicts(from.offset, from.bytes, false);
    from.check();
    return copy_on_host(*from.allocation->core, to, address, from.bytes);
  }
  despite_interruptions([&] { Staging(from).download(to); });
  home_of(*from.allocation).throw_unreported();
}

void move_buffer(Allocation& buffer, Session& target) {
  const std::scoped_lock moving(buffer.core->moving());
  Lock lock(buffer.core->mutex());
  if (buffer.home == &target) return;
  if (buffer.home->link().is_lost())
    fail(ErrorCode::device_lost, "this buffer was lost with its worker on {}; make it again",
         buffer.home->device().id);
  if (buffer.has_met_kernel)
    fail(ErrorCode::invalid_argument,
         "this buffer belongs to {}, where a kernel first used it, and cannot be used on {}; copy it by way "
         "of a host array",
         buffer.home->device().id, target.device().id);
  const bool is_blank = buffer.needs_zeroing;
  lock.unlock();

  Allocation moved(buffer.core, &target, buffer.bytes);
  moved.zero();
  if (!is_blank) {
    std::vector<std::byte> content(buffer.bytes);
    read_span({&buffer, 0, buffer.bytes}, content.data());
    write_span({&moved, 0, moved.bytes}, content.data());
  }
  lock.lock();
  buffer.drop_block();
  buffer.block = moved.block;
  buffer.home = &target;
  buffer.needs_zeroing = moved.needs_zeroing;
  lock.unlock();
}

bool wait_for_end(const Ticket& ticket, TimePoint deadline) {
  Lane* lane = ticket.last.lane;
  if (!lane) return true;
  Core& core = lane->session().core();
  core.throw_if_inherited();
  if (!lane->wait(ticket.last.sequence, deadline)) return false;
  if (lane->holds_anything()) {
    const Lock lock(core.mutex());
    lane->let_go();
  }
  ticket.main.lane->throw_if_refused(ticket.main.sequence);
  lane->throw_if_refused(ticket.last.sequence);
  return true;
}

bool wait_for(const Ticket& ticket, TimePoint deadline) {
  if (!wait_for_end(ticket, deadline)) return false;
  throw_if_interrupted(ticket);
  return true;
}

void throw_if_interrupted(const Ticket& ticket) {
  const auto [lane, last] = ticket.last;
  if (!lane) return;
  Verdict verdict = ticket.main.lane->interruptions().find(ticket.main.sequence);
  if (!verdict) verdict = lane->interruptions().find(last);
  if (!verdict) return;
  if (!ticket.main.lane->interruptions().is_skipped(ticket.main.sequence)) {
    ticket.main.lane->interruptions().report_until(ticket.main.sequence);
    lane->interruptions().report_until(last);
    const Lock lock(lane->session().core().mutex());
    lane->session().core().damage().note_reported(*lane, last, last);
  }
  throw *verdict;
}

}  // namespace lull::detail
