// The shared memory between a client and its worker.
//
// Each queue has one memfd: a RingHeader, a table of timings, and the ring of records. A record that starts
// near the end of the ring runs on into spare bytes behind it, so every record is in one piece. The worker
// trusts nothing here: it copies a record out once, and then checks and uses the copy. A record stays until
// it has finished, so that the client can tell what the loss of a worker has cost.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "proto/records.hpp"
#include "proto/sleep.hpp"

namespace lull {

inline constexpr std::size_t ring_capacity = 2 << 20;
inline constexpr std::uint64_t no_wish = UINT64_MAX;

// One page for each worker, shared by all its clients. Only the worker clears `asleep`, so a client that
// stops halfway through ringing keeps nobody else from being heard.
struct Doorbell {
  alignas(128) std::atomic<std::uint32_t> rings;
  alignas(128) std::atomic<std::uint32_t> asleep;  // 0, or a number that is new for each sleep
  std::atomic<std::uint32_t> rousings;             // a change makes the worker look at its idle queues too
  std::atomic<std::uint32_t> has_refused;          // until then, no ring needs checking for refusals

  // Odd. A client rings once for each number, and remembers the last from its former worker.
  static std::uint32_t first_sleep() { return std::uint32_t(Clock::now().time_since_epoch().count()) | 1; }

  void ring() {
    if (asleep) futex_bump(rings);
  }
};

// What it takes to have the worker look at a ring. While it `comes_back`, clients publish without a barrier,
// so after that it looks once more when their stores have long arrived.
enum class Attention : std::uint32_t { needs_ringing, comes_back, needs_rousing };

// Each line has one writer, except for the wishes.
struct RingHeader {
  // The client's. Positions count bytes and never wrap.
  alignas(128) std::atomic<std::uint64_t> written;
  // Plus 1, the core that the client will sleep on until its job ends; or 0.
  std::atomic<std::uint32_t> offered_core;
  // Where a worker that opens the queue finds the record after `started`.
  std::atomic<std::uint64_t> resume_at;

  // The worker's, and between two workers the client's.
  alignas(128) std::atomic<std::uint64_t> started;  // no record with a higher number has reached the device
  alignas(128) std::atomic<Attention> attention;
  std::atomic<std::uint32_t> refusals;  // `Refused` messages, counted before their records finish

  // The device's, or the worker's if the device cannot write it. All records up to this number have finished.
  alignas(128) std::atomic<std::uint64_t> finished;

  // Wishes. The client lowers them and rings; the worker resets them to `no_wish` when `finished` gets there.
  alignas(128) std::atomic<std::uint64_t> wake_at;  // then it bumps `wakeups`
  std::atomic<std::uint64_t> notify_at;             // then it sends `progress`
  std::atomic<std::uint32_t> wakeups;

  void wake_if_wished() {
    if (wake_at > finished) return;
    wake_at = no_wish;
    futex_bump(wakeups);
  }
};

// Valid while `sequence` is the same before and after reading the rest.
struct RecordTiming {
  std::atomic<std::uint64_t> sequence;
  std::atomic<std::int64_t> launched;  // on lull's Clock
  std::atomic<std::int64_t> running;   // nanoseconds; negative if not measured
  std::atomic<std::int64_t> started;   // on lull's Clock; with `running`, and only from OpenCL
};

inline constexpr std::size_t kept_timings = 1024;

struct RingLayout {
  alignas(4096) RingHeader header;  // the only page that is pinned
  alignas(4096) std::array<RecordTiming, kept_timings> timings;
  std::array<std::byte, ring_capacity + max_record_bytes> records;

  RecordTiming& timing(std::uint64_t sequence) { return timings[sequence % timings.size()]; }
  std::byte* at(std::uint64_t position) { return &records[position % ring_capacity]; }
};

static_assert(std::atomic<std::uint64_t>::is_always_lock_free);
static_assert(offsetof(RingHeader, started) == 128 && offsetof(RingHeader, finished) == 384);
static_assert(offsetof(RingHeader, wake_at) == 512 && offsetof(RingLayout, records) == 36864);

}  // namespace lull
