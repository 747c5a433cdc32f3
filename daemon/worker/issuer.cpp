#include "daemon/worker/issuer.hpp"

#include <spdlog/spdlog.h>

#include "daemon/schedule/batching.hpp"
#include "proto/text.hpp"

namespace lull::daemon {
namespace {

void add(std::atomic<std::uint64_t>& counter, std::uint64_t count) {
  counter.fetch_add(count, std::memory_order_relaxed);
}

// Returns the refusal, if the call ended in one.
template <class Call>
std::optional<Error> attempt(Call call) {
  try {
    call();
    return std::nullopt;
  } catch (const Error& error) {
    if (error.code() == ErrorCode::device_lost || error.code() == ErrorCode::internal) throw;
    return error;
  }
}

}  // namespace

bool launch_fused(Stream& stream, Fusions& fusions, Fusion& fusion, std::span<const Launch* const> jobs,
                  WorkerCounters& counters) {
  if (const auto refusal = attempt([&] { stream.launch_fused(fusion, jobs); })) {
    spdlog::info("{} is launched plainly: {}", printable(jobs.front()->kernel->signature->name),
                 refusal->what());
    fusions.withdraw(*jobs.front());
    return false;
  }
  add(counters.launches, 1);
  add(counters.fused_jobs, jobs.size() + jobs.back()->repeats);
  return true;
}

void Issuer::issue(const Plan& plan, Flight::Step& step) {
  const Command& first = commands_.pending().front();
  const std::uint32_t jobs = first.kind == RecordKind::launch ? plan.count : 0;
  add(counters_.jobs_started, jobs);
  refused_jobs_ = 0;
  if (plan.way == Plan::Way::fused) {
    for (const Squad& squad : plan.squads) issue_squad(squad);
  } else if (plan.way == Plan::Way::chained) {
    issue_chain(plan.count);
  } else {
    const bool is_fanned = plan.way == Plan::Way::fanned;
    Stream& stream = is_fanned ? fan_.side(plan.width) : main_stream_for(first, plan);
    if (plan.is_timed) stream.start_timer();
    issue_one(0, stream);
    if (plan.is_timed && is_fanned) step.timer = stream.fence(false);
  }
  add(counters_.jobs_refused, refused_jobs_);
  step.jobs = jobs - refused_jobs_;
}

Stream& Issuer::main_stream_for(const Command& command, const Plan& plan) {
  if (!command.is_independent) return fan_.barrier();
  if (!is_tiny(plan.load)) fan_.place_gate();
  // A timer ends behind the sides, so it starts there too.
  return plan.is_timed ? fan_.joined() : fan_.main();
}

void Issuer::issue_squad(const Squad& squad) {
  Stream& stream = is_tiny(squad.each) ? fan_.main() : fan_.side(squad.width);
  if (launch_fused(stream, *squad.fusions, *squad.fusion, squad.jobs, counters_)) return;
  for (const Launch* job : squad.jobs) {
    const std::size_t index = job - commands_.launches().data();
    for (std::size_t repeat = 0; repeat <= job->repeats; ++repeat) issue_one(index, stream, repeat);
  }
}

void Issuer::issue_chain(std::size_t count) {
  const auto jobs = commands_.launches().first(count);
  Stream& stream = fan_.barrier();
  if (const auto refusal = attempt([&] { stream.launch_chain(jobs); })) {
    spdlog::info("a chain is launched plainly: {}", refusal->what());
    for (std::size_t index = 0; index < count; ++index) {
      jobs[index].kernel->chains = false;
      issue_one(index, stream);
    }
    return;
  }
  add(counters_.launches, 1);
  add(counters_.chained_jobs, count);
}

void Issuer::issue_one(std::size_t index, Stream& stream, std::size_t repeat) {
  const Command& command = commands_.pending()[index];
  Launch launch = commands_.launches()[index];
  launch.arguments = {launch.arguments.data() + repeat * launch.arguments.size(), launch.arguments.size()};
  const auto refusal = attempt([&] {
    if (command.kind == RecordKind::copy && command.to.size) stream.copy(command.from, command.to);
    if (command.kind == RecordKind::zero && command.to.size) stream.zero(command.to);
    if (command.kind == RecordKind::box)
      stream.copy_box(command.from, command.to, *reinterpret_cast<const BoxRecord*>(command.record));
    if (command.kind == RecordKind::fill)
      stream.fill(command.to, *reinterpret_cast<const FillRecord*>(command.record));
    if (command.kind != RecordKind::launch || is_empty(launch.shape)) return;
    stream.launch(launch);
    add(counters_.launches, 1);
  });
  if (!refusal) return;
  refused_jobs_ += command.kind == RecordKind::launch;
  on_refused_(index + repeat, *refusal);
}

}  // namespace lull::daemon
