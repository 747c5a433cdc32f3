#include "client/src/streak.hpp"

namespace lull::detail {

void Streak::begin(Lane& lane, const LoadedKernel& kernel, const LaunchRecord& record,
                   std::span<const Argument> arguments) {
  slots_.clear();
  for (const Argument& argument : arguments) {
    const std::size_t index = slots_.size();
    const Parameter& wanted = kernel.layout.signature.parameters[index];
    Slot& slot = slots_.emplace_back(Slot{Slot::Way::any_value, argument.kind, !wanted.read_only,
                                          kernel.layout.slots[index], argument.type});
    if (argument.kind == Argument::Kind::value) {
      if (wanted.kind != Parameter::Kind::value || slot.type != wanted.type) continue;
      if (slot.type.size % 4 == 0) slot.way = Slot::Way::words;
      if (slot.type.size == 4) slot.way = Slot::Way::four_bytes;
      if (slot.type.size == 8) slot.way = Slot::Way::eight_bytes;
      continue;
    }
    if (argument.kind != Argument::Kind::memory) return;
    const Memory& memory = *static_cast<const Memory*>(argument.data);
    const Span span = Access::span(memory);
    // An array of another type has each slice's alignment checked.
    if (!Uses::is_small(span.bytes) ||
        (wanted.kind == Parameter::Kind::pointer && memory.element() != wanted.type) ||
        !span.allocation->uses.is_free_for(lane, 0, span.allocation->bytes, slot.writes))
      return;
    slot = {Slot::Way::array,
            slot.kind,
            slot.writes,
            slot.offset,
            memory.element(),
            span.allocation,
            span.allocation->block->place(0, 0),
            span.offset,
            span.end()};
  }
  kernel_ = &kernel;
  lane_ = &lane;
  head_ = record;
  head_.header.ends_job = true;
  core_.mutex().leave_for_next(*this);
}

void Streak::run() {
  kernel_ = nullptr;
  const Position end{lane_, lane_->last_sequence()};
  if (end.sequence == last_.last.sequence) return;
  lane_->note_repeats(head_.header.key, end.sequence - last_.last.sequence);
  last_ = {end, end};
  for (const Slot& slot : slots_)
    if (slot.allocation) slot.allocation->uses.add({end, slot.begin, slot.end, slot.writes});
}

}  // namespace lull::detail
