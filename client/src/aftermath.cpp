#include "client/src/aftermath.hpp"

#include "client/src/core.hpp"
#include "client/src/inquest.hpp"
#include "proto/messages.hpp"
#include "proto/text.hpp"

namespace lull::detail {
namespace {

Verdict verdict(Error error) { return std::make_shared<const Error>(std::move(error)); }

Verdict loss(std::string_view what, const Error& cause) {
  return verdict({ErrorCode::device_lost, fmt::format("{}: {}", what, cause.what())});
}

}  // namespace

void Aftermath::hear(const wire::Reply& event) {
  if (event.has_progress()) session_.core().signal_progress();
  if (event.has_overdue()) overdue_.push_back(event.overdue());
  if (event.has_refused())
    session_.note_refusal(QueueId(event.refused().queue()), event.refused().sequence(),
                          lull::from_wire(event.refused().failure()));
}

bool Aftermath::outlive(const Error& cause) {
  const Lock lock(session_.core().mutex());
  for (const auto& lane : session_.lanes())
    if (!lane->reconcile_refusals()) throw cause;
  Inquest inquest(session_);
  const std::vector<Place> mortal = session_.link().mortal_regions();
  // OpenCL has no way to tell a program that some of its memory is in doubt.
  if (session_.is_forwarding() && (inquest.has_casualties() || !mortal.empty() || !session_.can_be_rebuilt))
    throw cause;

  const Verdict lost_memory = loss("this device's memory does not outlive a worker", cause);
  for (const Place& region : mortal) inquest.lose(region, lost_memory);
  session_.lose_programs_state(
      loss("the program's __device__ variables or heap were lost with its worker; compile it again", cause));
  for (const wire::Overdue& each : std::exchange(overdue_, {}))
    if (const Lane* lane = session_.lane(QueueId(each.queue())))
      inquest.blame(*lane, each.first(), each.last(), verdict(lull::from_wire(each.failure())));

  const bool has_advanced = session_.started_records() != started_before_;
  inquest.judge(verdict(interruption(cause, inquest)), nullptr);
  conclude(inquest);
  return has_advanced;
}

Error Aftermath::interruption(const Error& cause, const Inquest& inquest) const {
  std::string text = fmt::format("the job was interrupted: {}", cause.what());
  // A worker that was ended on purpose has named the culprit.
  if (const std::string suspects = inquest.suspects(); cause.code() != ErrorCode::interrupted) {
    if (!suspects.empty()) text += "; kernels under way: " + printable(suspects);
    if (const std::string& group = session_.core().group(); !group.empty())
      text += fmt::format("; the others of group '{}' shared that worker", printable(group));
  }
  return {ErrorCode::interrupted, text};
}

void Aftermath::conclude(Inquest& inquest) {
  session_.core().add_damage(std::move(inquest.damage()));
  inquest.carry_out();
  started_before_ = session_.started_records();
  session_.core().signal_progress();
}

bool Aftermath::has_unfinished_jobs() {
  const Lock lock(session_.core().mutex());
  return std::ranges::any_of(session_.lanes(),
                             [](const auto& lane) { return !lane->has_finished(lane->last_sequence()); });
}

void Aftermath::fail_unfinished_jobs(const Error& error) {
  if (session_.is_forwarding()) throw error;
  const Lock lock(session_.core().mutex());
  Inquest inquest(session_);
  inquest.judge(verdict(error), verdict(error));
  conclude(inquest);
}

void Aftermath::end(const Error& error, bool is_closing) {
  Lock lock(session_.core().mutex(), std::defer_lock);
  if (!is_closing) {
    lock.lock();
    for (const auto& lane : session_.lanes()) lane->close_refusals();
    // Host arrays remain, and the jobs that were to write them never will.
    Damage damage;
    try {
      Inquest inquest(session_);
      inquest.judge(verdict(error), verdict(error));
      damage = std::move(inquest.damage());
    } catch (const Error&) {
      damage.add({RegionId(), 0, UINT64_MAX}, verdict(error));
    }
    session_.core().add_damage(std::move(damage));
    for (const auto& lane : session_.lanes()) lane->give_up_ring();
  }
  session_.link().lose(error);
  for (Lane* lane : session_.all_lanes()) lane->note_loss();
  session_.core().signal_progress();
}

}  // namespace lull::detail
