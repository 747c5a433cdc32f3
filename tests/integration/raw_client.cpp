#include "tests/integration/raw_client.hpp"

#include <gmock/gmock.h>

#include "proto/environment.hpp"
#include "proto/fail.hpp"
#include "proto/framing.hpp"
#include "proto/limits.hpp"
#include "proto/messages.hpp"
#include "proto/rendezvous.hpp"
#include "tests/support/private_daemon.hpp"

namespace lull::test {
namespace {

wire::Reply receive(const Descriptor& socket, Descriptor* passed = nullptr) {
  const timeval patience{.tv_sec = 120};
  ::setsockopt(socket.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  wire::Reply reply;
  Descriptor unwanted;
  if (FrameReader().read(socket.get(), true, reply, passed ? *passed : unwanted) !=
      FrameReader::Outcome::frame)
    fail(ErrorCode::internal, "no reply came");
  if (reply.has_failure()) throw from_wire(reply.failure());
  return reply;
}

}  // namespace

RawClient::RawClient(const std::string& device, const std::string& group)
    : daemon_(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const sockaddr_un address = socket_address(named_socket().value());
  if (::connect(daemon_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address))
    fail_with_errno("connect");
  wire::Request request;
  wire::Hello& hello = *request.mutable_hello();
  hello.set_protocol_version(protocol_version);
  hello.set_device(device);
  hello.set_group(group);
  for (const std::string& entry : own_environment())
    if (is_driver_variable(entry)) hello.add_driver_variables(entry);
  send_frame(daemon_.get(), request);
  receive(daemon_);
  request.mutable_attach();
  send_frame(daemon_.get(), request);
  receive(daemon_, &worker_);

  Descriptor page;
  attached_ = receive(worker_, &page).attached();
  doorbell_ = SharedMemory::adopt(std::move(page), sizeof(Doorbell));
  ring_.emplace(doorbell_->as<Doorbell>());
  request.mutable_open_queue()->set_queue(1);
  ask(request, ring_->descriptor());
}

wire::Reply RawClient::ask(wire::Request request, int descriptor) {
  request.set_id(1);
  send_frame(worker_.get(), request, descriptor);
  for (;;)
    if (wire::Reply reply = receive(worker_); reply.id() == request.id()) return reply;
}

void RawClient::add_region() {
  wire::Request request;
  request.mutable_add_region()->set_region(std::uint32_t(region));
  if (attached_.uses_host_memory()) {
    ask(request, SharedMemory::create("region", region_bytes).descriptor());
  } else {
    request.mutable_add_region()->set_device_bytes(region_bytes);
    ask(request);
  }
}

KernelLayout RawClient::load(const wire::Source& source) {
  wire::Request request;
  request.mutable_load()->set_program(1);
  *request.mutable_load()->mutable_source() = source;
  const wire::Loaded::Kernel kernel = ask(request).loaded().kernels(0);
  return {ProgramId(1), 0, from_wire(kernel.signature()), from_wire(kernel.limits())};
}

void RawClient::wait() {
  while (ring_->header().finished < ring_->last_sequence()) {
    ring_->ask_for_progress(ring_->last_sequence());
    receive(worker_);
  }
}

void RawClient::await_expulsion() {
  for (;;) receive(worker_);
}

void BesideANeighbour::SetUp() {
  OnDevice::SetUp();
  if (IsSkipped() || HasFailure()) return;
  const Client neighbour = another_client({.group = "raw", .name = "neighbour"});
  step_ = compile(neighbour, "KERNEL void step_up(GLOBAL uint* value) { if (!get_global_id(0)) ++*value; }")
              .kernel();
  value_ = neighbour.to_device(std::vector{40U});
  (*step_)(over(1), value_);
  worker_ = worker_of("neighbour");

  const RawClient probe = offender();
  ASSERT_THAT(daemon_status().workers,
              testing::Contains(testing::AllOf(testing::Field(&Status::Worker::pid, worker_),
                                               testing::Field(&Status::Worker::clients, 2))));
}

void BesideANeighbour::TearDown() {
  if (!step_) return;
  (*step_)(over(1), value_);
  EXPECT_THAT(value_.to_vector(), testing::ElementsAre(42));
  EXPECT_EQ(worker_of("neighbour"), worker_);
}

}  // namespace lull::test
