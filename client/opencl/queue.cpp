#include "client/opencl/queue.hpp"

#include "client/opencl/entry.hpp"

namespace lull::icd {
namespace {

std::span<const cl_event> awaited_by(const Command& command) {
  return {command.events.awaited, command.events.count};
}

Event& event_of(cl_event checked_before) { return static_cast<Event&>(*checked_before); }

}  // namespace

void refuse_for_earlier(cl_int failure) {
  if (failure < 0)
    refuse(CL_OUT_OF_RESOURCES, "the driver refused an earlier command with {}", name_of_error(failure));
}

Queue::Queue(Context& context, std::size_t device, QueueSettings settings)
    : context_(&context),
      device_(device),
      settings_(std::move(settings)),
      wait_(settings_.wait.value_or(context.worker(device).default_wait())),
      stream_(context.open_stream(device, {wait_, is_profiled(), settings_.priority})) {}

// Its jobs still run, and its reads and printed text still arrive.
Queue::~Queue() {
  try {
    if (Turn end = end_of(*stream_); end.job.status() > CL_COMPLETE)
      run_when_ended(std::move(end), [context = context_, stream = stream_] {});
  } catch (const std::exception&) {
    report_failure("the release of a queue", nullptr);
  }
}

void Queue::check(const Events& events) const {
  if ((events.count == 0) != (events.awaited == nullptr))
    refuse(CL_INVALID_EVENT_WAIT_LIST, "the wait list and its length of {} disagree", events.count);
  for (cl_event event : std::span(events.awaited, events.count))
    checked_in<Event>(*context_, event, CL_INVALID_EVENT_WAIT_LIST);
}

bool Queue::follows_all(const Command& command) const {
  const bool is_fence = command.type == CL_COMMAND_MARKER || command.type == CL_COMMAND_BARRIER;
  return !(settings_.flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) ||
         (is_fence && command.events.count == 0);
}

bool Queue::leads_all(const Command& command) const {
  return !(settings_.flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) || command.type == CL_COMMAND_BARRIER;
}

bool Queue::is_on_same_worker(const Event& event) const {
  return event.queue() && event.queue()->device_ == device_;
}

void Queue::enqueue(const Command& command) {
  enqueue(command, [this](bool /*may_wait*/) { return stream_->mark(); });
}

bool Queue::try_issue(const Command& command, const Work& work) {
  check(command.events);
  // A program that only polls, or has callbacks, learns of it here.
  if (!command.is_blocking) refuse_for_earlier(take_failure());
  if (follows_all(command) ? held_count_ != 0 : held_leaders_ != 0) return false;
  for (cl_event handle : awaited_by(command)) {
    const Event& event = event_of(handle);
    if (!event.is_settled()) return false;
    const cl_int status = event.status();
    if (status < 0 || (status != CL_COMPLETE && !is_on_same_worker(event))) return false;
  }

  for (cl_event handle : awaited_by(command))
    if (const Event& event = event_of(handle); event.queue() != this && is_on_same_worker(event))
      stream_->after(event.job());

  const Ref<Event> event = command.events.result ? make<Event>(*this, command.type) : nullptr;
  std::optional<remote::Job> job = run_claimed(*this, command.accesses, command.is_blocking, work);
  if (!job) return false;
  if (command.is_blocking) conclude(command, *job);
  if (event) {
    event->settle_alone({stream_.get(), std::move(*job)});
    *command.events.result = event->retain();
  }
  return true;
}

void Queue::hold_back(const Command& command, Work work) {
  const Ref<Event> event = make<Event>(*this, command.type);
  Held held{.event = event,
            .accesses = {command.accesses.begin(), command.accesses.end()},
            .work = std::move(work),
            .follows_all = follows_all(command),
            .leads_all = leads_all(command)};
  for (cl_event awaited : awaited_by(command)) held.awaited.emplace_back(&event_of(awaited));
  for (const Access& access : command.accesses) held.memories.emplace_back(access.memory);
  {
    const std::scoped_lock lock(context_->graph());
    for (const Ref<Event>& awaited : held.awaited) awaited->add_dependent(*this);
    held_.push_back(std::move(held));
    ++held_count_;
    held_leaders_ += held_.back().leads_all;
    if (is_ready(held_.back())) look_at_held();
  }
  if (command.is_blocking) conclude(command, *event);
  if (command.events.result) *command.events.result = event->retain();
}

template <class Awaitable>
void Queue::conclude(const Command& command, const Awaitable& end) {
  const cl_int status = end.wait();
  const cl_int earlier = take_failure();
  if (status < 0) refuse(status, "{}", end.reason());
  for (cl_event awaited : awaited_by(command)) event_of(awaited).refuse_if_failed();
  refuse_for_earlier(earlier);
}

cl_int Queue::take_failure() {
  return std::min(stream_->take_failure(), held_failure_ ? held_failure_.exchange(CL_SUCCESS) : CL_SUCCESS);
}

bool Queue::is_ready(const Held& command) const {
  return (!command.follows_all || &command == &held_.front()) &&
         std::ranges::all_of(command.awaited, [](const Ref<Event>& event) { return event->is_settled(); });
}

std::list<Queue::Held>::iterator Queue::first_ready() {
  for (auto command = held_.begin(); command != held_.end(); ++command) {
    if (is_ready(*command)) return command;
    if (command->leads_all) break;
  }
  return held_.end();
}

void Queue::look_at_held() {
  if (is_issuing_ || first_ready() == held_.end()) return;
  run_in_background([self = Ref(this)] { self->issue_ready(); });
  is_issuing_ = true;
}

void Queue::issue_ready() {
  std::unique_lock lock(context_->graph());
  for (auto command = first_ready(); command != held_.end(); command = first_ready()) {
    lock.unlock();
    issue(*command);
    lock.lock();
    --held_count_;
    held_leaders_ -= command->leads_all;
    std::list<Held> done;
    done.splice(done.end(), held_, command);
    // Dropping an object may call the program, which may call us.
    lock.unlock();
    done.clear();
    lock.lock();
  }
  is_issuing_ = false;
}

void Queue::issue(Held& command) {
  Turn turn;
  cl_int outcome = CL_COMPLETE;
  try {
    for (const Ref<Event>& event : command.awaited) {
      if (!is_on_same_worker(*event)) event->wait();
      event->refuse_if_failed();
      if (is_on_same_worker(*event)) stream_->after(event->job());
    }
    command.event->note_submission();
    turn = {stream_.get(), *run_claimed(*this, command.accesses, true, command.work)};
  } catch (const std::exception&) {
    outcome = report_failure("a held command", this);
    if (outcome != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) held_failure_ = outcome;
  }
  // A program that sees the command end and then releases its memory expects that to be the last reference.
  command.work = nullptr;
  command.memories.clear();
  command.event->settle(std::move(turn), outcome);
}

}  // namespace lull::icd
