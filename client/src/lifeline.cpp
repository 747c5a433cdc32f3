#include "client/src/lifeline.hpp"

#include "client/src/quiet_thread.hpp"
#include "proto/fail.hpp"
#include "proto/messages.hpp"

namespace lull::detail {
namespace {

// A driver takes its time to give back a card's memory.
constexpr Duration time_to_end = 60s;

std::string_view back_end_in(std::string_view id) { return id.substr(0, id.find(':')); }

bool is_alike(const DeviceInfo& one, const wire::Device& other) {
  return one.uuid == other.uuid() && one.name == other.name() && one.driver == other.driver() &&
         back_end_in(one.id) == back_end_in(other.id());
}

// A daemon that has restarted may number the devices anew.
std::string id_of(const wire::Device& ours, const Devices& devices) {
  std::string id;
  for (const DeviceInfo& each : devices.found)
    if (is_alike(each, ours) && (id.empty() || each.id == ours.id())) id = each.id;
  if (id.empty()) fail(ErrorCode::no_daemon, "the daemon no longer offers {} ({})", ours.id(), ours.name());
  return id;
}

}  // namespace

Lifeline::Lifeline(std::unique_ptr<DaemonLink> daemon, wire::Language language, Duration patience)
    : daemon_(std::move(daemon)), retries_(patience) {
  while (!link_) try {
      if (!daemon_->is_connected()) daemon_->dial(daemon_->route().hello.device());
      attached_ = attach(language);
      link_.emplace(line_, doorbell());
    } catch (const Error& error) {
      daemon_->disconnect();
      const std::optional<Duration> pause = retries_.after(error, Clock::now());
      if (!pause) throw;
      sleep_for(*pause);
    }
  retries_.reset();
}

wire::Attached Lifeline::attach(wire::Language language) {
  wire::Request request;
  request.mutable_attach()->set_language(language);
  Descriptor socket;
  daemon_->ask(request, &socket);
  set_line(std::make_shared<WorkerLine>(std::move(socket)));

  wire::Attached attached;
  Descriptor descriptor;
  if (!line_->read_greeting(attached, descriptor)) throw daemon_->reason_for_loss();
  if (link_ && !is_alike(from_wire(attached.device()), attached_.device()))
    fail(ErrorCode::no_daemon, "another device has taken the place of {}", attached_.device().id());
  SharedMemory page = SharedMemory::adopt(std::move(descriptor), sizeof(Doorbell));
  doorbell_page_ ? doorbell_page_->replace_with(std::move(page)) : void(doorbell_page_ = std::move(page));
  return attached;
}

void Lifeline::attach_to_same_device() {
  daemon_->dial("");
  daemon_->dial(id_of(attached_.device(), daemon_->devices()));
  attach(wire::DETECT);
}

void Lifeline::set_line(std::shared_ptr<WorkerLine> line) {
  const std::scoped_lock lock(mutex_);
  if (line) throw_if_closing();
  line_ = std::move(line);
}

void Lifeline::start(Owner& owner) {
  thread_ = quiet_thread([this, &owner] {
    ::pthread_setname_np(::pthread_self(), "lull-link");
    try {
      keep_attached(owner);
    } catch (const std::exception& error) {
      daemon_->disconnect();
      if (line_) line_->hang_up();
      set_line(nullptr);
      const Error loss = lull::from_wire(to_wire(error));
      owner.end(loss.code() == ErrorCode::protocol ? loss : Error(ErrorCode::device_lost, loss.what()),
                is_closing_);
    }
  });
}

void Lifeline::close() {
  {
    const std::scoped_lock lock(mutex_);
    is_closing_ = true;
    daemon_->hang_up();
    if (line_) line_->hang_up();
    if (!line_ && doorbell_page_) doorbell().ring();
  }
  closing_.notify_all();
  if (thread_.joinable()) thread_.join();
}

void Lifeline::keep_attached(Owner& owner) {
  const WorkerLink::OnEvent on_event = [&](const wire::Reply& event) { owner.hear(event); };
  for (;;) {
    link_->listen(*line_, on_event);
    const Error cause = see_worker_off();
    if (owner.outlive(cause)) retries_.reset();
    find_next_worker(owner, cause);
    link_->move_to(line_, on_event);
  }
}

Error Lifeline::see_worker_off() {
  throw_if_closing();
  Error cause = daemon_->reason_for_loss();
  link_->note_hang_up(cause);
  for (const TimePoint deadline = Clock::now() + time_to_end; !line_->ends_within(20ms); throw_if_closing())
    if (!line_->can_see_its_end() || Clock::now() > deadline)
      fail(ErrorCode::device_lost, "{}; and its kernels may still be running", cause.what());
  daemon_->disconnect();
  set_line(nullptr);
  doorbell_page_->unshare();
  return cause;
}

void Lifeline::find_next_worker(Owner& owner, const Error& cause) {
  for (std::optional<Error> obstacle = Error(ErrorCode::device_lost, cause.what());;) {
    if (await_work(owner)) {
      retries_.reset();
    } else if (obstacle) {
      const std::optional<Duration> pause = retries_.after(*obstacle, Clock::now());
      if (!pause) {
        const Error error(obstacle->code(), fmt::format("no new worker could be had: {}", obstacle->what()));
        owner.fail_unfinished_jobs(error);
        link_->fail_waiting_calls(error);
        obstacle.reset();
        retries_.reset();
        continue;
      }
      sleep_for(*pause);
    }
    try {
      return attach_to_same_device();
    } catch (const Error& error) {
      daemon_->disconnect();
      set_line(nullptr);
      obstacle = error;
    }
  }
}

bool Lifeline::await_work(Owner& owner) {
  Doorbell& bell = doorbell();
  for (bool has_slept = false;; has_slept = true) {
    const std::uint32_t rings = bell.rings;
    bell.asleep = Doorbell::first_sleep();
    throw_if_closing();
    if (link_->has_waiting_calls() || owner.has_unfinished_jobs()) {
      bell.asleep = 0;
      return has_slept;
    }
    futex_wait(bell.rings, rings, never);
  }
}

void Lifeline::sleep_for(Duration pause) {
  std::unique_lock lock(mutex_);
  closing_.wait_for(lock, pause, [&] { return is_closing_.load(); });
  throw_if_closing();
}

void Lifeline::throw_if_closing() const {
  if (is_closing_) fail(ErrorCode::device_lost, "the connection has closed");
}

}  // namespace lull::detail
