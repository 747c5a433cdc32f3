#include "client/src/job_draft.hpp"

namespace lull::detail {
namespace {

Route route_of(const Span& from, const Span& to) {
  const bool from_host = from.allocation->block->slab.host.has_value();
  const bool to_host = to.allocation->block->slab.host.has_value();
  if (from_host) return to_host ? Route::within_host : Route::upload;
  return to_host ? Route::download : Route::within_device;
}

}  // namespace

void JobDraft::add_launch(Lane& lane, RecordHeader& record, std::span<const Touch> touches) {
  main_ = steps_.size();
  steps_.push_back({&lane, &record, touches});
}

void JobDraft::add_copy(Lane& lane, const Span& from, const Span& to, bool is_main) {
  if (is_main) main_ = steps_.size();
  steps_.push_back({&lane, nullptr, {}, {{{from, Mode::read}, {to, Mode::overwrite}}}});
}

Lane* JobDraft::crowded_lane() const {
  // As if all went into each ring. Earlier steps may add to what later ones wait for.
  std::size_t bytes = sizeof(AfterRecord);
  for (const Step& step : steps_) {
    bytes += step.launch ? step.launch->size : sizeof(CopyRecord);
    for (const Touch& touch : step.touches())
      bytes += sizeof(ZeroRecord) +
               sizeof(AfterRecord) * (touch.span.allocation->uses.all().size() + steps_.size());
  }
  for (const Step& step : steps_)
    if (!step.lane->has_room(std::min(bytes, ring_capacity))) return step.lane;
  return nullptr;
}

void JobDraft::make_ready(Lane& lane, const Touch& touch) {
  const Span& span = touch.span;
  Allocation& allocation = *span.allocation;
  if (std::exchange(allocation.needs_zeroing, false) &&
      (touch.mode != Mode::overwrite || span.bytes < allocation.bytes)) {
    const Position zeroed = lane.append(zero_record(allocation.block->place(0, allocation.bytes)).header);
    allocation.uses.add({zeroed, 0, allocation.bytes, true});
  }
  allocation.uses.for_each_conflict(span.offset, span.end(), touch.mode != Mode::read,
                                    [&](Position conflict) { lane.append_wait(conflict); });
}

Position JobDraft::append(const Step& step) {
  Lane& lane = *step.lane;
  for (const Touch& touch : step.touches()) make_ready(lane, touch);
  const auto& [from, to] = step.copy_touches;
  const Position position =
      step.launch
          ? lane.append(*step.launch)
          : lane.append(copy_record(from.span.place(), to.span.place(), route_of(from.span, to.span)).header);
  for (const Touch& touch : step.touches())
    touch.span.allocation->uses.add(
        {position, touch.span.offset, touch.span.end(), touch.mode != Mode::read});
  return position;
}

void JobDraft::ring() const {
  for (const Step& step : steps_) step.lane->ring();
}

Ticket JobDraft::commit(Position predecessor) {
  Ticket ticket{.submitted = Clock::now()};
  for (std::size_t index = 0; index < steps_.size(); ++index) {
    Lane& lane = *steps_[index].lane;
    // A worker that drains has to finish such a job only if its arrays on the device would be lost.
    if (index && ticket.last.lane != &lane && lane.session().device().id.starts_with("opencl"))
      lane.continue_from(ticket.last);
    const Position position = append(steps_[index]);
    if (index == main_) ticket.main = position;
    const bool is_last = index + 1 == steps_.size();
    if (is_last) lane.append_wait(predecessor);
    if (is_last || steps_[index + 1].lane != &lane) lane.publish();
    ticket.last = {&lane, lane.last_sequence()};
  }
  return ticket;
}

}  // namespace lull::detail
