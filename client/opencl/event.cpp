#include "client/opencl/event.hpp"

#include "client/opencl/entry.hpp"
#include "client/opencl/queue.hpp"

namespace lull::icd {

Event::Event(Context& context) : context_(&context), type_(CL_COMMAND_USER) {}

Event::Event(Queue& queue, cl_command_type type) : context_(&queue.context()), queue_(&queue), type_(type) {
  if (queue.is_profiled()) queued_at_ = submitted_at_ = remote::now();
}

Event::~Event() = default;

cl_int Event::status() const {
  if (!is_settled()) return queue_ ? CL_QUEUED : CL_SUBMITTED;
  return outcome_ < 0 ? outcome_ : job().status();
}

cl_int Event::wait() const {
  is_settled_.wait(false);
  return outcome_ < 0 ? outcome_ : job().wait();
}

std::string Event::reason() const {
  if (outcome_ >= 0) return job().reason();
  return queue_ ? "the command never ran" : "the program failed a user event, or released it unset";
}

void Event::refuse_if_failed() const {
  if (const cl_int code = status(); code < 0)
    refuse(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "an event ended with {}: {}", name_of_error(code),
           reason());
}

cl_ulong Event::time(cl_profiling_info name) const {
  if (!queue_ || !queue_->is_profiled())
    refuse(CL_PROFILING_INFO_NOT_AVAILABLE, "the event is not of a queue with CL_QUEUE_PROFILING_ENABLE");
  if (status() != CL_COMPLETE) refuse(CL_PROFILING_INFO_NOT_AVAILABLE, "the command is not complete");
  const remote::Times times = job().times();
  const cl_ulong start = std::max(times.start, submitted_at_);
  switch (name) {
    case CL_PROFILING_COMMAND_QUEUED:
      return queued_at_;
    case CL_PROFILING_COMMAND_SUBMIT:
      return submitted_at_;
    case CL_PROFILING_COMMAND_START:
      return start;
    case CL_PROFILING_COMMAND_END:
    case CL_PROFILING_COMMAND_COMPLETE:
      return std::max(times.end, start);
    default:
      refuse_query(name);
  }
}

void Event::note_submission() {
  if (queue_->is_profiled()) submitted_at_ = remote::now();
}

void Event::settle_alone(Turn turn) {
  turn_ = std::move(turn);
  is_settled_.store(true, std::memory_order_release);
}

bool Event::settle(Turn turn, cl_int outcome) {
  const Ref<Event> self = this;  // whoever sees it settled may release it
  std::unique_lock lock(context_->graph());
  if (is_settled()) return false;
  turn_ = std::move(turn);
  outcome_ = outcome;
  is_settled_ = true;
  const std::vector<Ref<Queue>> dependents = std::move(dependents_);
  const std::vector<Request> requests = std::move(requests_);
  for (const Ref<Queue>& queue : dependents) queue->look_at_held();
  lock.unlock();

  is_settled_.notify_all();
  for (const cl_int awaited : {CL_SUBMITTED, CL_RUNNING, CL_COMPLETE})
    for (const Request& request : requests)
      if (request.awaited == awaited) schedule(request);
  return true;
}

void Event::add_dependent(Queue& queue) {
  if (!is_settled() && (dependents_.empty() || dependents_.back().get() != &queue))
    dependents_.emplace_back(&queue);
}

void Event::add_callback(cl_int awaited, Callback function, void* data) {
  const Request request{awaited, function, data};
  const bool is_so_from_birth = !queue_ && awaited == CL_SUBMITTED;
  if (const std::scoped_lock lock(context_->graph()); !is_settled() && !is_so_from_birth)
    return requests_.push_back(request);
  schedule(request);
}

// Nothing tells of a job's start, so a callback for CL_RUNNING comes at its end.
void Event::schedule(const Request& request) {
  run_when_ended(request.awaited == CL_SUBMITTED ? Turn() : turn_, [self = Ref(this), request] {
    request.function(self.get(), self->status() < 0 ? self->status() : request.awaited, request.data);
  });
}

namespace {

cl_event create_user_event(cl_context context) { return make<Event>(checked<Context>(context))->retain(); }

void set_user_event_status(cl_event handle, cl_int status) {
  Event& event = checked<Event>(handle);
  if (event.queue()) refuse(CL_INVALID_EVENT, "it is not a user event");
  if (status > CL_COMPLETE) refuse(CL_INVALID_VALUE, "{} is neither CL_COMPLETE nor negative", status);
  if (!event.settle({}, status)) refuse(CL_INVALID_OPERATION, "its status has been set before");
}

// Nobody can set a user event that the program has let go of, so those who wait for it would wait for ever.
void release_event(cl_event handle) {
  if (is_inherited(Kind::event, handle)) return;
  Event& event = checked<Event>(handle);
  const Ref<Event> user_event = event.queue() ? nullptr : &event;
  if (event.release() && user_event) user_event->settle({}, CL_INVALID_EVENT);
}

void wait_for_events(cl_uint count, const cl_event* handles) {
  if (!handles || count == 0) refuse(CL_INVALID_VALUE, "there are no events");
  const Context& context = checked<Event>(handles[0]).context();
  std::vector<Ref<Event>> events;
  for (cl_event handle : std::span(handles, count)) events.emplace_back(&checked_in<Event>(context, handle));
  cl_int earlier = CL_SUCCESS;
  for (const Ref<Event>& event : events) {
    event->wait();
    if (event->queue()) earlier = std::min(earlier, event->queue()->take_failure());
  }
  for (const Ref<Event>& event : events) event->refuse_if_failed();
  refuse_for_earlier(earlier);
}

void get_event_info(cl_event handle, cl_event_info name, size_t room, void* to, size_t* size) {
  const Event& event = checked<Event>(handle);
  const Answer answer(room, to, size);
  switch (name) {
    case CL_EVENT_COMMAND_QUEUE:
      return answer.value<cl_command_queue>(event.queue());
    case CL_EVENT_CONTEXT:
      return answer.value<cl_context>(&event.context());
    case CL_EVENT_COMMAND_TYPE:
      return answer.value<cl_command_type>(event.type());
    case CL_EVENT_COMMAND_EXECUTION_STATUS:
      return answer.value<cl_int>(event.status());
    case CL_EVENT_REFERENCE_COUNT:
      return answer.value<cl_uint>(event.references());
    default:
      refuse_query(name);
  }
}

void get_profiling_info(cl_event event, cl_profiling_info name, size_t room, void* to, size_t* size) {
  Answer(room, to, size).value<cl_ulong>(checked<Event>(event).time(name));
}

void set_event_callback(cl_event handle, cl_int awaited, Event::Callback function, void* data) {
  Event& event = checked<Event>(handle);
  if (!function) refuse(CL_INVALID_VALUE, "the callback is null");
  if (awaited < CL_COMPLETE || awaited > CL_SUBMITTED)
    refuse(CL_INVALID_VALUE, "{} is not CL_SUBMITTED, CL_RUNNING or CL_COMPLETE", awaited);
  event.add_callback(awaited, function, data);
}

}  // namespace

void add_event_calls(cl_icd_dispatch& table) {
  LULL_ENTRY(clCreateUserEvent, create_user_event);
  LULL_ENTRY(clSetUserEventStatus, set_user_event_status);
  LULL_ENTRY(clRetainEvent, retain_object<Event, cl_event>);
  LULL_ENTRY(clReleaseEvent, release_event);
  LULL_ENTRY(clWaitForEvents, wait_for_events);
  LULL_ENTRY(clGetEventInfo, get_event_info);
  LULL_ENTRY(clGetEventProfilingInfo, get_profiling_info);
  LULL_ENTRY(clSetEventCallback, set_event_callback);
}

}  // namespace lull::icd
