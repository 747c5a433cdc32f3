#include "client/src/arguments.hpp"
#include "client/src/transfer.hpp"
#include "proto/conversion.hpp"

namespace lull {

using detail::Access;

namespace {

void check_owner(const detail::QueueState& queue, const detail::Core& owner, std::string_view thing) {
  if (queue.core().get() != &owner)
    fail(ErrorCode::invalid_argument, "the {} belongs to another client than the queue", thing);
}

[[gnu::noinline]] std::optional<Job> launch_anew(detail::QueueState& queue,
                                                 const detail::LoadedKernel& kernel, const Shape& shape,
                                                 std::span<const Argument> arguments, bool may_wait) {
  check_owner(queue, kernel.session.core(), "kernel");
  LaunchBuilder launch(kernel.layout, shape, arguments.size());
  detail::Few<detail::ArrayArgument> arrays;
  set_arguments(kernel, arguments, launch, arrays, nullptr);
  const auto ticket = queue.launch(kernel, arguments, launch, {arrays.data(), arrays.size()}, may_wait);
  if (!ticket) return std::nullopt;
  return Access::job(queue.core_for_jobs(), *ticket);
}

}  // namespace

[[gnu::flatten]] std::optional<Job> Queue::enqueue(const Kernel& kernel, const Shape& shape,
                                                   std::span<const Argument> arguments,
                                                   bool wait_for_room) const {
  const detail::LoadedKernel& loaded = Access::loaded(kernel);
  const detail::Position position = state_->streak().extend(loaded, shape, arguments);
  if (!position.lane) return launch_anew(*state_, loaded, shape, arguments, wait_for_room);
  return Access::job(state_->core_for_jobs(), {position, position});
}

Job Queue::copy(const Memory& from, const Memory& to) const {
  const detail::Span source = Access::span(from);
  const detail::Span target = Access::span(to);
  if (source.bytes != target.bytes)
    fail(ErrorCode::invalid_argument, "cannot copy {} bytes into {}", source.bytes, target.bytes);
  if (source.bytes == 0) return {};
  if (check_array(from.element(), 0, source.bytes, to.element()))
    fail(ErrorCode::invalid_argument, "cannot copy {} into {}", to_string(from.element()),
         to_string(to.element()));
  check_owner(*state_, *source.allocation->core, "memory");
  check_owner(*state_, *target.allocation->core, "memory");
  if (source.allocation == target.allocation && source.offset < target.end() && target.offset < source.end())
    fail(ErrorCode::invalid_argument, "cannot copy between slices that overlap");
  return Access::copying(Access::job(state_->core_for_jobs(), state_->copy(source, target)));
}

void Queue::after(const Job& job) const {
  const detail::Position end = Access::ticket(job).last;
  if (!end.lane) return;
  check_owner(*state_, end.lane->session().core(), "job");
  // The worker of a finished job may be gone by now.
  if (!end.lane->has_finished(end.sequence)) state_->after(end);
  const detail::Position main = Access::ticket(job).main;
  if (!main.lane->interruptions().is_skipped(main.sequence)) throw_if_interrupted(Access::ticket(job));
}

void Queue::hold_until(TimePoint time, const Kernel& kernel) const {
  detail::Session& session = Access::loaded(kernel).session;
  check_owner(*state_, session.core(), "kernel");
  if (time > Clock::now()) state_->hold_until(session, time);
}

void Queue::wait() const { state_->wait(); }

void Job::wait() { wait_for(Duration::max()); }

bool Job::wait_for(std::chrono::nanoseconds timeout) {
  constexpr Duration as_good_as_endless = Duration::max() / 2;
  if (!detail::wait_for(ticket_, timeout > as_good_as_endless ? never : Clock::now() + timeout)) return false;
  if (seen_done_ == TimePoint()) seen_done_ = Clock::now();
  return true;
}

bool Job::done() const { return !ticket_.last.lane || ticket_.last.lane->has_ended(ticket_.last.sequence); }

void Job::cancel() const {
  const auto [lane, sequence] = ticket_.main;
  if (!lane) return;
  lane->session().core().throw_if_inherited();
  if (is_copy_ || lane->has_ended(sequence) || lane->interruptions().find(sequence)) return;
  wire::Request request;
  request.mutable_cancel()->set_queue(std::uint32_t(lane->id()));
  request.mutable_cancel()->set_sequence(sequence);
  try {
    lane->session().link().call(std::move(request));
  } catch (const Error&) {
    // Without a worker, the job fails as well.
    if (!lane->has_ended(sequence)) throw;
  }
}

JobTimes Job::times() {
  wait();
  if (!ticket_.main.lane) return {};
  if (ticket_.submitted == TimePoint())
    fail(ErrorCode::invalid_argument, "an unordered queue keeps its jobs' times only if it is `timed`");
  // The device can report a download before the worker has noted the time of the kernel before it.
  ticket_.main.lane->wait(ticket_.main.sequence);
  JobTimes times = ticket_.main.lane->times(ticket_.main.sequence, ticket_.submitted);
  times.total = seen_done_ - ticket_.submitted;
  return times;
}

}  // namespace lull
