#include "client/src/worker_line.hpp"

#include <poll.h>
#include <sys/socket.h>

#include "proto/fail.hpp"
#include "proto/framing.hpp"
#include "proto/messages.hpp"

namespace lull::detail {
namespace {

bool happens_within(const Descriptor& descriptor, short event, Duration time) {
  pollfd watched{.fd = descriptor.get(), .events = event};
  for (const TimePoint end = Clock::now() + time; time > 0s; time = end - Clock::now())
    if (::poll(&watched, 1, int(time / 1ms) + 1) > 0) return true;
  return false;
}

}  // namespace

bool WorkerLine::read_greeting(wire::Attached& attached, Descriptor& doorbell_page) {
  wire::Reply reply;
  if (!read(reply, doorbell_page)) return false;
  if (reply.has_failure()) throw from_wire(reply.failure());
  if (!doorbell_page) fail(ErrorCode::out_of_memory, "cannot reach a worker: too many files are open");
  attached = reply.attached();
  return read(reply, process_);
}

bool WorkerLine::read(wire::Reply& reply, Descriptor& passed) const try {
  return FrameReader(false).read(socket_.get(), true, reply, passed) == FrameReader::Outcome::frame;
} catch (const Error&) {
  return false;
}

void WorkerLine::send(const wire::Request& request, int descriptor) {
  const std::scoped_lock lock(sending_);
  send_frame(socket_.get(), request, descriptor);
}

void WorkerLine::hang_up() const { ::shutdown(socket_.get(), SHUT_RDWR); }

bool WorkerLine::hangs_up_within(Duration time) const { return happens_within(socket_, POLLRDHUP, time); }

bool WorkerLine::ends_within(Duration time) const { return happens_within(process_, POLLIN, time); }

}  // namespace lull::detail
