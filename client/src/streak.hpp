#pragma once

#include "client/src/access.hpp"
#include "client/src/job_draft.hpp"

namespace lull::detail {

// A run of independent jobs that differ only in their values, and in which small slices of the same arrays
// they take. What was checked for the first holds for all, and the books are kept once: by whoever next takes
// the client's lock, which ends the streak.
class Streak final : public Mutex::Errand {
 public:
  // `last` is the queue's last job.
  Streak(Core& core, Ticket& last) : core_(core), last_(last) {}

  // With the lock, after `record` was appended to `lane` for these arguments. It does nothing if they do not
  // suit a streak.
  void begin(Lane& lane, const LoadedKernel& kernel, const LaunchRecord& record,
             std::span<const Argument> arguments);

  // Without the lock. Submits the job if it continues the streak, and else returns no position.
  Position extend(const LoadedKernel& kernel, const Shape& shape, std::span<const Argument> arguments);

 private:
  struct Slot {
    enum class Way : std::uint8_t { four_bytes, eight_bytes, words, any_value, array };

    Way way;
    Argument::Kind kind;
    bool writes;
    std::uint32_t offset;  // in the record
    Type type;             // as given
    Allocation* allocation;
    Place start;
    std::uint64_t begin;  // of all slices so far
    std::uint64_t end;
  };

  // Ending a solo costs more than a short one saves.
  static constexpr std::uint64_t jobs_before_solo = 4096;

  // Compares whole objects, which the compiler does a word at a time.
  template <class T>
  static bool has_same_bytes(const T& one, const T& other) {
    static_assert(std::has_unique_object_representations_v<T>);
    return std::memcmp(&one, &other, sizeof(T)) == 0;
  }

  template <class Word>
  static std::uint64_t copy_word(const void* from, std::byte* to) {
    static_assert(std::endian::native == std::endian::little);
    Word word = 0;
    std::memcpy(&word, from, sizeof word);
    const std::uint64_t widened = word;
    std::memcpy(to, &widened, sizeof widened);
    return widened;
  }

  std::uint64_t append(const Shape& shape, std::span<const Argument> arguments);
  void run() override;

  Core& core_;
  Ticket& last_;
  const LoadedKernel* kernel_ = nullptr;  // null between streaks
  Lane* lane_ = nullptr;
  LaunchRecord head_;
  Few<Slot> slots_;
};

inline Position Streak::extend(const LoadedKernel& kernel, const Shape& shape,
                               std::span<const Argument> arguments) {
  core_.throw_if_inherited();
  Position position;
  if (const Mutex::BriefLock lock(core_.mutex()); kernel_ == &kernel)
    position = {lane_, append(shape, arguments)};
  if (!position.sequence) return {};
  if (position.sequence % jobs_before_solo == 0) Solo::begin();
  position.lane->ring();
  return position;
}

inline std::uint64_t Streak::append(const Shape& shape, std::span<const Argument> arguments) {
  Lane& lane = *lane_;
  // A job that finds the queue idle starts a burst, which is timed.
  if (!has_same_bytes(shape, head_.shape) || arguments.size() != slots_.size() ||
      lane.has_finished(lane.last_sequence()) || !lane.has_room(head_.header.size))
    return 0;

  std::byte* const record = lane.next_record();
  std::uint32_t key = head_.header.key.shape;
  Slot* slot = slots_.data();
  for (const Argument& argument : arguments) {
    if (argument.kind != slot->kind) return 0;
    std::byte* const to = record + slot->offset;
    if (slot->way == Slot::Way::array) {
      const Memory& memory = *static_cast<const Memory*>(argument.data);
      const auto [allocation, offset, bytes] = Access::span(memory);
      if (allocation != slot->allocation || !Access::has_element(memory, slot->type) ||
          !Uses::is_small(bytes))
        return 0;
      new (to) Place(slot->start.part(offset, bytes));
      slot->begin = std::min(slot->begin, offset);
      slot->end = std::max(slot->end, offset + bytes);
      key = mix(key, bytes);
    } else if (argument.type != slot->type) {
      return 0;
    } else if (slot->way == Slot::Way::four_bytes) {
      key = mix(key, copy_word<std::uint32_t>(argument.data, to));
    } else if (slot->way == Slot::Way::eight_bytes) {
      key = mix(key, copy_word<std::uint64_t>(argument.data, to));
    } else if (slot->way == Slot::Way::words) {
      const auto* from = static_cast<const std::byte*>(argument.data);
      const std::size_t size = slot->type.size;
      std::size_t at = 0;
      for (; at + 8 <= size; at += 8) key = mix(key, copy_word<std::uint64_t>(from + at, to + at));
      if (at < size) key = mix(key, copy_word<std::uint32_t>(from + at, to + at));
    } else {
      const Parameter& wanted = kernel_->layout.signature.parameters[slot - slots_.data()];
      if (write_value(argument.type, argument.data, wanted, to)) return 0;
      key = mix_value(key, wanted, to);
    }
    ++slot;
  }
  new (record) LaunchRecord(head_);
  reinterpret_cast<RecordHeader*>(record)->key.arguments = key;
  return lane.append_built_job(head_.header.size);
}

}  // namespace lull::detail
