#include "client/src/worker_link.hpp"

#include "proto/fail.hpp"
#include "proto/messages.hpp"

namespace lull::detail {
namespace {

constexpr std::uint64_t posted_id = UINT64_MAX;
// The request itself may be what ends them, as with a source that crashes the compiler.
constexpr int most_workers_for_a_call = 4;
// After a kernel's fault, a worker refuses everything until it is killed.
constexpr Duration time_to_be_killed = 5s;

}  // namespace

wire::Reply WorkerLink::call(wire::Request request, int descriptor, std::optional<Belongings::Key> makes) {
  std::unique_lock lock(mutex_);
  for (int workers = 0; workers < most_workers_for_a_call; ++workers) {
    const std::shared_ptr<WorkerLine> line = await_line(lock);
    request.set_id(++last_id_);
    Call call{request, descriptor, makes};
    exchange(lock, line, call);
    if (call.reply && call.reply->failure().code() == wire::Failure::DEVICE_LOST) {
      lock.unlock();
      if (line->hangs_up_within(time_to_be_killed)) call.reply.reset();
      lock.lock();
    }
    if (call.reply && call.reply->has_failure()) throw lull::from_wire(call.reply->failure());
    if (call.reply) return std::move(*call.reply);
    changed_.wait(lock, [&] { return line_ != line; });
  }
  throw_if_lost();
  fail(ErrorCode::device_lost, "{} workers in a row have ended during this call: {}", most_workers_for_a_call,
       last_cause_->what());
}

std::shared_ptr<WorkerLine> WorkerLink::await_line(std::unique_lock<std::mutex>& lock) {
  for (const auto before = last_giving_up_; !line_; changed_.wait(lock)) {
    throw_if_lost();
    if (last_giving_up_ != before) throw *last_giving_up_;
    is_wanted_ = true;
    doorbell_.ring();
  }
  return line_;
}

void WorkerLink::exchange(std::unique_lock<std::mutex>& lock, const std::shared_ptr<WorkerLine>& line,
                          Call& call) {
  const auto forget = [&](Call* ended) {
    if (!lock) lock.lock();
    calls_.erase(ended->request.id());
  };
  const std::unique_ptr<Call, decltype(forget)> guard(calls_[call.request.id()] = &call, forget);
  lock.unlock();
  line->send(call.request, call.descriptor);
  lock.lock();
  changed_.wait(lock, [&] { return call.reply || line_ != line; });
}

void WorkerLink::post(wire::Request request) {
  request.set_id(posted_id);
  std::unique_lock lock(mutex_);
  belongings_.note_release(request);
  const std::shared_ptr<WorkerLine> line = line_;
  if (!line) return deferred_posts_.push_back(std::move(request));
  ++unanswered_posts_;
  lock.unlock();
  line->send(request);
}

void WorkerLink::wait_for_posted() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return unanswered_posts_ == 0 || !line_; });
}

bool WorkerLink::read_reply(const WorkerLine& line, const OnEvent& on_event, wire::Reply& reply,
                            Descriptor& passed) {
  while (line.read(reply, passed)) {
    if (reply.id()) return true;
    if (reply.has_failure()) throw lull::from_wire(reply.failure());
    on_event(reply);
  }
  return false;
}

void WorkerLink::listen(const WorkerLine& line, const OnEvent& on_event) {
  wire::Reply reply;
  for (Descriptor passed; read_reply(line, on_event, reply, passed); changed_.notify_all()) {
    const std::scoped_lock lock(mutex_);
    if (reply.id() == posted_id) --unanswered_posts_;
    const auto found = calls_.find(reply.id());
    if (found == calls_.end()) continue;
    Call& call = *found->second;
    // Here, because this worker may be gone before the caller wakes.
    if (!reply.has_failure())
      belongings_.note(call.request, call.descriptor, call.makes, reply, std::move(passed));
    call.reply = std::move(reply);
  }
}

void WorkerLink::note_hang_up(const Error& cause) {
  const std::scoped_lock lock(mutex_);
  line_ = nullptr;
  last_cause_ = cause;
  changed_.notify_all();
}

void WorkerLink::move_to(const std::shared_ptr<WorkerLine>& line, const OnEvent& on_event) {
  std::unique_lock lock(mutex_);
  deferred_posts_.clear();
  for (auto parcel = belongings_.after({}); parcel; parcel = belongings_.after(parcel->key)) {
    parcel->request.set_id(++last_id_);
    lock.unlock();
    line->send(parcel->request, parcel->descriptor.get());
    wire::Reply reply;
    if (Descriptor passed; !read_reply(*line, on_event, reply, passed)) return;
    if (reply.has_failure()) {
      const wire::Failure::Code code = reply.failure().code();
      const bool may_be_fault = code == wire::Failure::DEVICE_LOST || code == wire::Failure::INTERNAL;
      if (may_be_fault && line->hangs_up_within(time_to_be_killed)) return;
      fail(ErrorCode::device_lost, "{}; and the next worker could not take over: {}", last_cause_->what(),
           reply.failure().message());
    }
    lock.lock();
  }
  unanswered_posts_ = deferred_posts_.size();
  for (const wire::Request& request : std::exchange(deferred_posts_, {})) line->send(request);
  line_ = line;
  is_wanted_ = false;
  changed_.notify_all();
}

bool WorkerLink::has_waiting_calls() {
  const std::scoped_lock lock(mutex_);
  return is_wanted_;
}

void WorkerLink::fail_waiting_calls(const Error& error) {
  const std::scoped_lock lock(mutex_);
  last_giving_up_ = std::make_shared<const Error>(error);
  is_wanted_ = false;
  changed_.notify_all();
}

void WorkerLink::lose(const Error& error) {
  const std::scoped_lock lock(mutex_);
  loss_ = error;
  is_lost_ = true;
  line_ = nullptr;
  belongings_ = {};
  changed_.notify_all();
}

std::vector<Place> WorkerLink::mortal_regions() {
  const std::scoped_lock lock(mutex_);
  return belongings_.mortal_regions();
}

}  // namespace lull::detail
