#include "client/src/inquest.hpp"

#include <fmt/format.h>

#include "client/src/session.hpp"

namespace lull::detail {
namespace {

// Its job has its error already, and it has touched nothing.
bool was_refused(Lane& lane, std::uint64_t sequence) {
  return lane.interruptions().is_skipped(sequence) || lane.refusal_among(sequence, sequence);
}

}  // namespace

Inquest::Inquest(Session& session) {
  for (Remains& remains : remains_of(session)) {
    const Lane* lane = remains.lane;
    dockets_[lane].remains = std::move(remains);
  }
}

bool Inquest::has_casualties() const {
  return std::ranges::any_of(dockets_, [](const auto& entry) {
    return std::ranges::any_of(entry.second.remains.records, [](const Unfinished& record) {
      return record.has_started && !record.is_wait();
    });
  });
}

std::string Inquest::suspects() const {
  constexpr std::size_t most = 5;
  std::vector<std::string> names;
  for (const auto& entry : dockets_) {
    for (const Unfinished& record : entry.second.remains.records) {
      if (!record.has_started || !record.program) continue;
      const std::string name = "'" + record.program->kernels[record.kernel].signature.name + "'";
      if (std::ranges::count(names, name) == 0 && names.size() <= most)
        names.push_back(names.size() < most ? name : "more");
    }
  }
  return fmt::to_string(fmt::join(names, ", "));
}

void Inquest::blame(const Lane& lane, std::uint64_t first, std::uint64_t last, const Verdict& verdict) {
  dockets_.at(&lane).blamed.assign(first, last + 1, verdict);
}

void Inquest::judge(const Verdict& for_started, const Verdict& for_the_rest) {
  for_started_ = for_started;
  for_the_rest_ = for_the_rest;
  // Records that share memory wait for each other, so any order that keeps the waits is as good as another.
  for (bool has_advanced = true; std::exchange(has_advanced, false);)
    for (auto& entry : dockets_)
      for (Docket& docket = entry.second; docket.next < docket.remains.records.size() && judge_next(docket);)
        has_advanced = true;
  for (const auto& entry : dockets_)
    if (entry.second.next < entry.second.remains.records.size())
      fail(ErrorCode::protocol, "queues wait for each other, so a kernel has written over their memory");
}

bool Inquest::Docket::has_judged(std::uint64_t sequence) const {
  return next == remains.records.size() || sequence < remains.records[next].sequence;
}

bool Inquest::judge_next(Docket& docket) {
  Remains& remains = docket.remains;
  const Unfinished& record = remains.records[docket.next];
  if (record.is_wait() && !dockets_.at(record.awaited.lane).has_judged(record.awaited.sequence)) return false;

  const bool is_refused = was_refused(*remains.lane, record.sequence);
  const Verdict verdict = is_refused ? nullptr : verdict_on(docket, record);
  for (const Unfinished::Touch& touch : record.touches) {
    if (touch.writes && verdict) damage_.add(touch.place, verdict, {remains.lane, record.job_end});
    if (!touch.reads && !verdict && !is_refused) damage_.clear(touch.place);
  }
  if (verdict) docket.of_job = verdict;
  if (record.sequence == record.job_end) docket.of_job = nullptr;

  const bool needs_no_worker =
      record.is_wait() ? dockets_.at(record.awaited.lane).remains.passed.sequence >= record.awaited.sequence
                       : verdict || is_refused;
  if (remains.passed.sequence + 1 == record.sequence && (record.has_started || needs_no_worker))
    remains.passed = {record.sequence, record.end};
  docket.verdicts.push_back(verdict);
  ++docket.next;
  return true;
}

Verdict Inquest::verdict_on(Docket& docket, const Unfinished& record) {
  if (record.is_wait()) {
    const Verdict awaited = record.is_explicit ? verdict_on(record.awaited) : nullptr;
    if (awaited) docket.of_queue = dependent_on(awaited);
    return docket.of_job;
  }
  if (const Verdict* blamed =
          docket.blamed.find(record.sequence, record.sequence + 1, [](const Verdict&) { return true; }))
    return *blamed;
  if (docket.of_job) return docket.of_job;
  if (record.has_started) return for_started_;
  if (for_the_rest_) return for_the_rest_;
  if (docket.of_queue) return docket.of_queue;
  if (record.program && record.program->loss) return record.program->loss;
  for (const Unfinished::Touch& touch : record.touches)
    if (const Verdict harm = touch.reads ? damage_.find(touch.place) : nullptr) return dependent_on(harm);
  return nullptr;
}

Verdict Inquest::verdict_on(Position record) {
  const Docket& docket = dockets_.at(record.lane);
  const std::vector<Unfinished>& records = docket.remains.records;
  if (records.empty() || record.sequence < records.front().sequence) return nullptr;
  return docket.verdicts[record.sequence - records.front().sequence];
}

Verdict Inquest::dependent_on(const Verdict& verdict) {
  if (const auto known = dependents_.find(verdict); known != dependents_.end()) return known->second;
  const auto dependent = std::make_shared<const Error>(
      ErrorCode::interrupted,
      fmt::format("the job did not run, because it depends on what failed: {}", verdict->what()));
  return dependents_[dependent] = dependents_[verdict] = dependent;
}

void Inquest::carry_out() {
  for (const auto& entry : dockets_) {
    const auto& [lane, passed, records] = entry.second.remains;
    for (std::size_t index = 0; index < records.size(); ++index) {
      const Verdict& verdict = entry.second.verdicts[index];
      if (verdict) lane->interruptions().add(records[index].sequence, verdict);
      // Later jobs rely on the waits of earlier ones.
      if (!records[index].is_wait() && (verdict || was_refused(*lane, records[index].sequence)))
        blank_out(*lane, records[index]);
    }
  }
  // Only now, since whoever sees a job end looks for its verdict in all its lanes.
  for (const auto& entry : dockets_) entry.second.remains.lane->writer().pass_to(entry.second.remains.passed);
}

}  // namespace lull::detail
