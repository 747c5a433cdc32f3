#include "client/src/worker_link.hpp"

#include <sys/socket.h>

#include "client/src/quiet_thread.hpp"
#include "proto/framing.hpp"
#include "proto/messages.hpp"
#include "proto/ring.hpp"

namespace lull::detail {
namespace {

constexpr std::uint64_t posted_id = UINT64_MAX;

// Returns false if the worker is gone, which may be in the middle of a frame.
bool read_reply(const Descriptor& socket, wire::Reply& reply, Descriptor& passed) try {
  return FrameReader().read(socket.get(), true, reply, passed) == FrameReader::Outcome::frame;
} catch (const Error&) {
  return false;
}

}  // namespace

WorkerLink::WorkerLink(DaemonLink daemon, wire::Language language) : daemon_(std::move(daemon)) {
  wire::Request request;
  request.mutable_attach()->set_language(language);
  daemon_.ask(request, &socket_);

  wire::Reply first;
  Descriptor page;
  if (!read_reply(socket_, first, page)) throw daemon_.reason_for_loss();
  attached_ = first.attached();
  doorbell_page_ = SharedMemory::adopt(std::move(page), sizeof(Doorbell));
}

void WorkerLink::close() {
  daemon_.hang_up();
  ::shutdown(socket_.get(), SHUT_RDWR);
  if (reader_.joinable()) reader_.join();
}

void WorkerLink::listen(std::function<void(const wire::Reply&)> on_event, std::function<void()> on_lost) {
  reader_ = quiet_thread([this, on_event = std::move(on_event), on_lost = std::move(on_lost)] {
    ::pthread_setname_np(::pthread_self(), "lull-link");
    const Error loss = read_until_lost(on_event);
    {
      const std::scoped_lock lock(mutex_);
      loss_ = loss;
      is_lost_ = true;
    }
    answered_.notify_all();
    on_lost();
  });
}

Error WorkerLink::read_until_lost(const std::function<void(const wire::Reply&)>& on_event) {
  wire::Reply reply;
  for (Descriptor passed; read_reply(socket_, reply, passed);) {
    if (reply.id() == 0 && reply.has_failure()) return lull::from_wire(reply.failure());
    if (reply.id() == 0) {
      on_event(reply);
      continue;
    }
    if (const std::scoped_lock lock(mutex_); reply.id() == posted_id) {
      --unanswered_posts_;
    } else {
      calls_[reply.id()] = reply;
    }
    answered_.notify_all();
  }
  return daemon_.reason_for_loss();
}

void WorkerLink::send(wire::Request& request, std::uint64_t id, int descriptor) {
  request.set_id(id);
  const std::scoped_lock lock(sending_);
  send_frame(socket_.get(), request, descriptor);
}

wire::Reply WorkerLink::call(wire::Request request, int descriptor) {
  std::unique_lock lock(mutex_);
  const std::uint64_t id = ++last_id_;
  lock.unlock();
  send(request, id, descriptor);
  lock.lock();
  answered_.wait(lock, [&] { return calls_.contains(id) || is_lost(); });
  if (!calls_.contains(id)) throw *loss_;
  wire::Reply reply = std::move(calls_.extract(id).mapped());
  if (reply.has_failure()) throw lull::from_wire(reply.failure());
  return reply;
}

void WorkerLink::post(wire::Request request) {
  {
    const std::scoped_lock lock(mutex_);
    ++unanswered_posts_;
  }
  send(request, posted_id, -1);
}

void WorkerLink::wait_for_posted() {
  std::unique_lock lock(mutex_);
  answered_.wait(lock, [&] { return unanswered_posts_ == 0 || is_lost(); });
}

}  // namespace lull::detail
