#include "client/src/transfer.hpp"

#include <sched.h>

#include <cstring>

#include "client/src/bulk_copy.hpp"
#include "client/src/queue_state.hpp"
#include "client/src/quiet_thread.hpp"

namespace lull::detail {
namespace {

// One core copies at about a fifth of what the bus can carry.
constexpr std::size_t most_threads = 4;
// Less is copied in the time that starting a thread takes.
constexpr std::uint64_t bytes_for_a_thread = 2 << 20;
// Each piece costs the worker a wake-up, but the first and last overlap with nothing.
constexpr std::uint64_t smallest_piece = 256 << 10;
constexpr std::uint64_t largest_piece = 4 << 20;
constexpr std::size_t pieces_under_way = 2;

std::size_t threads_for(std::uint64_t bytes) {
  if (bytes < 2 * bytes_for_a_thread) return 1;
  cpu_set_t allowed{};
  ::sched_getaffinity(0, sizeof allowed, &allowed);
  return std::clamp<std::size_t>(std::min<std::size_t>(bytes / bytes_for_a_thread, CPU_COUNT(&allowed)), 1,
                                 most_threads);
}

// Splits `bytes` into a share for each thread, and calls `task(thread, offset, length)` on all at once.
template <class Task>
void share_out(std::uint64_t bytes, std::size_t threads, const Task& task) {
  const std::uint64_t share = round_up((bytes + threads - 1) / threads, 4096);
  std::array<std::exception_ptr, most_threads> failures;
  const auto run = [&](std::size_t thread) {
    try {
      task(thread, thread * share, std::min(share, bytes - thread * share));
    } catch (const std::exception&) {
      failures[thread] = std::current_exception();
    }
  };
  {
    std::array<std::jthread, most_threads> helpers;
    for (std::size_t thread = 1; thread < threads; ++thread)
      helpers[thread] = quiet_thread([&run, thread] { run(thread); });
    run(0);
  }
  for (const std::exception_ptr& failure : failures)
    if (failure) std::rethrow_exception(failure);
}

void copy_on_host(std::byte* to, const std::byte* from, std::uint64_t bytes) {
  share_out(bytes, threads_for(bytes), [&](std::size_t, std::uint64_t offset, std::uint64_t length) {
    std::memmove(to + offset, from + offset, length);
  });
}

// Moves one buffer's bytes through pinned memory in pieces, each thread copying one while the bus carries
// another.
class Staging {
 public:
  explicit Staging(const Span& on_device)
      : on_device_(on_device),
        threads_(threads_for(on_device.bytes)),
        piece_(std::min(on_device.bytes, std::clamp(round_up(on_device.bytes / threads_ / 4, 4096),
                                                    smallest_piece, largest_piece))),
        slots_(on_device.bytes > piece_ ? pieces_under_way : 1),
        pinned_(on_device.allocation->core, nullptr, threads_ * slots_ * piece_),
        queue_(pinned_.core, {}, false) {}

  void upload(const std::byte* from) {
    share_out(on_device_.bytes, threads_, [&](std::size_t thread, std::uint64_t start, std::uint64_t length) {
      std::array<Ticket, pieces_under_way> under_way{};
      for (std::uint64_t index = 0; index * piece_ < length; ++index) {
        const Span slot = slot_for(thread, index, length);
        wait_for(under_way[index % slots_]);
        copy(slot.host_address(), from + start + index * piece_, slot.bytes);
        under_way[index % slots_] = queue_.copy(slot, on_device_.part(start + index * piece_, slot.bytes));
      }
    });
    wait_for(queue_.last());
  }

  void download(std::byte* to) {
    share_out(on_device_.bytes, threads_, [&](std::size_t thread, std::uint64_t start, std::uint64_t length) {
      std::array<Ticket, pieces_under_way> under_way{};
      const auto fetch = [&](std::uint64_t index) {
        if (index * piece_ >= length) return;
        const Span slot = slot_for(thread, index, length);
        under_way[index % slots_] = queue_.copy(on_device_.part(start + index * piece_, slot.bytes), slot);
      };
      for (std::uint64_t index = 0; index < slots_; ++index) fetch(index);
      for (std::uint64_t index = 0; index * piece_ < length; ++index) {
        const Span slot = slot_for(thread, index, length);
        wait_for(under_way[index % slots_]);
        copy(to + start + index * piece_, slot.host_address(), slot.bytes);
        fetch(index + slots_);
      }
    });
  }

 private:
  Span slot_for(std::size_t thread, std::uint64_t index, std::uint64_t length) {
    return {&pinned_, (thread * slots_ + index % slots_) * piece_, std::min(piece_, length - index * piece_)};
  }

  // What fits in the cache had better stay there for the program.
  void copy(std::byte* to, const std::byte* from, std::uint64_t bytes) const {
    if (threads_ > 1) return stream_bytes(to, from, bytes);
    std::memcpy(to, from, bytes);
  }

  const Span on_device_;
  const std::size_t threads_;
  const std::uint64_t piece_;
  const std::size_t slots_;
  Allocation pinned_;
  QueueState queue_;
};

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

}  // namespace

void write_span(const Span& to, const std::byte* from) {
  if (to.bytes == 0) return;
  Allocation& allocation = *to.allocation;
  if (std::byte* address = address_on_host(to)) {
    allocation.wait_for_conflicts(to.offset, to.bytes, true);
    return copy_on_host(address, from, to.bytes);
  }
  Staging staging(to);
  if (const Lock lock(allocation.core->mutex()); to.bytes == allocation.bytes)
    allocation.needs_zeroing = false;
  staging.upload(from);
}

void read_span(const Span& from, std::byte* to) {
  if (from.bytes == 0) return;
  if (const std::byte* address = address_on_host(from)) {
    from.allocation->wait_for_conflicts(from.offset, from.bytes, false);
    return copy_on_host(to, address, from.bytes);
  }
  Staging(from).download(to);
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

bool wait_for(const Ticket& ticket, TimePoint deadline) {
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

}  // namespace lull::detail
