#pragma once

#include <span>

#include "daemon/worker/tenant.hpp"
#include "proto/ring_reader.hpp"

namespace lull::daemon {

// A ring record that has been checked, with its ids resolved.
struct Command {
  RecordKind kind{};  // `launch` for a dispatch too, and `after` for an until
  bool ends_job = false;
  bool continues_job = false;
  bool is_independent = false;
  bool may_print = false;
  JobKey key;
  Fusions* fusions = nullptr;  // launch
  Tuner* tuner = nullptr;      // launch, if its block is ours to change
  Range from;                  // copy, box
  Range to;                    // copy, zero, box, fill
  Lane* awaited = nullptr;     // after
  std::uint64_t awaited_sequence = 0;
  const std::byte* record = nullptr;  // box, fill, until
};

inline bool is_alike(const Launch& one, const Launch& other) {
  return one.kernel == other.kernel && one.shape == other.shape;
}

inline bool is_inside(Place place, const Memory& memory) {
  return place.offset <= memory.size && place.size <= memory.size - place.offset;
}

// The commands that have been taken from a ring and have not gone to the device yet.
class Commands {
 public:
  Commands(const Tenant& tenant, const DeviceTraits& traits);

  // Call it when empty. Throws `protocol` on a malformed record. With `stops_at_run`, it takes just
  // the first of a run of like independent launches.
  void refill(RingReader& ring, bool stops_at_run);

  // Takes up to `most` repeats of the last command, a launch that is about to be fused, and returns how many.
  // They get no commands of their own, and count among its `Launch::repeats`.
  std::size_t repeat_last(RingReader& ring, std::size_t most);

  bool empty() const { return next_ == commands_.size(); }
  std::size_t size() const { return commands_.size() - next_; }

  // Side by side: a command's launch has the same index, and is unset unless it is one.
  std::span<const Command> pending() const { return std::span(commands_).subspan(next_); }
  std::span<const Launch> launches() const { return std::span(launches_).subspan(next_); }

  Shape& first_shape() { return launches_[next_].shape; }
  void pop(std::size_t count) { next_ += count; }
  // Turns a pending command into a wait for nothing.
  void skip(std::size_t index) {
    Command& command = commands_[next_ + index];
    command = {.kind = RecordKind::after, .ends_job = command.ends_job};
  }

 private:
  // Enough to be worth a launch of its own, and few enough to stay in the core's cache.
  static constexpr std::size_t commands_at_once = 1024;
  static constexpr std::size_t bytes_at_once = 256 << 10;
  static constexpr std::size_t buffer_bytes = bytes_at_once + max_record_bytes;

  void decode(std::span<const std::byte> record, Command& command, Launch& launch);
  void decode_launch(std::span<const std::byte> record, Command& command, Launch& launch);
  // In forwarded_records.cpp.
  void decode_dispatch(std::span<const std::byte> record, Command& command, Launch& launch);
  void decode_box(std::span<const std::byte> record, Command& command) const;
  void decode_fill(std::span<const std::byte> record, Command& command) const;
  // An image, or else what `resolve` gives.
  Range resolve_either(Place place) const;

  Range resolve(Place place) const;
  Range resolve_for_device(Place place) const;

  const Tenant& tenant_;
  const DeviceTraits& traits_;
  // Launches point into both, so neither ever moves.
  std::unique_ptr<std::byte[]> records_;
  std::vector<LaunchArgument> arguments_;
  std::vector<Command> commands_;
  std::vector<Launch> launches_;
  std::span<const std::byte> last_record_;
  std::size_t next_ = 0;
};

}  // namespace lull::daemon
