#include "daemon/worker/session.hpp"

#include <spdlog/spdlog.h>

#include <thread>

#include "daemon/compile/stored_binary.hpp"
#include "daemon/worker/forwarded_requests.hpp"
#include "daemon/worker/inspection.hpp"
#include "proto/fail.hpp"
#include "proto/messages.hpp"
#include "proto/spawn.hpp"
#include "proto/text.hpp"

namespace lull::daemon {
namespace {

wire::Loaded describe(const LoadedProgram& program) {
  wire::Loaded loaded;
  loaded.set_log(program.binary->log);
  loaded.set_keeps_state(program.program->keeps_state());
  for (const LoadedKernel& kernel : program.kernels) {
    wire::Loaded::Kernel& entry = *loaded.add_kernels();
    *entry.mutable_signature() = to_wire(kernel.layout.signature);
    *entry.mutable_limits() = to_wire(kernel.layout.limits);
  }
  return loaded;
}

LaneOptions options_of(const wire::OpenQueue& queue) {
  if (!wire::Wait_IsValid(queue.wait())) fail(ErrorCode::invalid_argument, "there is no such way to wait");
  constexpr std::uint64_t as_good_as_endless = INT64_MAX / 4;
  constexpr std::size_t longest_name = 200;
  return {.id = QueueId(queue.queue()),
          .wait = Wait(queue.wait()),
          .is_timed = queue.timed(),
          .priority = queue.priority(),
          .timeout = Duration(std::min(queue.timeout_ns(), as_good_as_endless)),
          .owner = printable(std::string_view(queue.owner()).substr(0, longest_name))};
}

}  // namespace

std::shared_ptr<Session> Session::start(const Setting& setting, Descriptor socket, bool is_plain,
                                        Receipt departure, Task on_end) {
  auto session = std::make_shared<Session>(setting, std::move(socket), std::move(on_end));
  session->tenancy_.emplace(setting.workshop, setting.engine, session->make_tenant(), std::move(departure));
  if (is_plain) {
    session->plain_jobs_.emplace(*session->tenancy_);
  } else {
    session->send_attached();
  }
  session->channel_.listen<wire::Request>(
      [self = session.get()](wire::Request& request, Descriptor descriptor) {
        self->handle(request, std::move(descriptor));
      },
      [self = session.get()](const std::optional<Error>& error) { self->end(error); });
  return session;
}

Session::Session(const Setting& setting, Descriptor socket, Task on_end)
    : setting_(setting), channel_(setting.loop, std::move(socket)), on_end_(std::move(on_end)) {}

std::shared_ptr<Tenant> Session::make_tenant() {
  auto tenant = std::make_shared<Tenant>();
  tenant->parts = setting_.parts;
  const std::weak_ptr<Session> weak = weak_from_this();
  tenant->tell_refused = [weak](QueueId queue, std::uint64_t sequence, const Error& error) {
    const auto self = weak.lock();
    if (!self) return;
    if (self->plain_jobs_) return self->plain_jobs_->refuse(error);
    wire::Reply reply;
    reply.mutable_refused()->set_queue(std::uint32_t(queue));
    reply.mutable_refused()->set_sequence(sequence);
    *reply.mutable_refused()->mutable_failure() = to_wire(error);
    self->channel_.send(reply);
  };
  tenant->tell_overdue = [weak](QueueId queue, std::uint64_t first, std::uint64_t last, const Error& error) {
    wire::Reply reply;
    wire::Overdue& overdue = *reply.mutable_overdue();
    overdue.set_queue(std::uint32_t(queue));
    overdue.set_first(first);
    overdue.set_last(last);
    *overdue.mutable_failure() = to_wire(error);
    if (const auto self = weak.lock()) self->channel_.send(reply);
  };
  tenant->tell_progress = [weak] {
    wire::Reply reply;
    reply.mutable_progress();
    if (const auto self = weak.lock()) self->channel_.send(reply);
  };
  tenant->expel = [weak, &loop = setting_.loop](const Error& error) {
    loop.post([weak, error] {
      if (const auto self = weak.lock()) self->end(error);
    });
  };
  return tenant;
}

void Session::send_attached() {
  const Device& device = setting_.workshop.device();
  wire::Reply reply;
  wire::Attached& attached = *reply.mutable_attached();
  *attached.mutable_device() = device.description();
  if (const std::uint32_t parts = setting_.parts.count)
    attached.mutable_device()->set_compute_units(parts * device.description().units_in_part());
  attached.set_uses_host_memory(device.traits().uses_host_memory);
  attached.set_writes_completion(device.traits().writes_completion);
  attached.set_wakes_unasked(device.traits().calls_back);
  attached.set_shares_regions(device.traits().shares_regions);
  attached.set_largest_region(device.traits().largest_region);
  channel_.send(reply, duplicate(setting_.engine.doorbell_page().descriptor()));
  reply.mutable_process();
  channel_.send(reply, follow_process(::getpid()));
}

void Session::end(const std::optional<Error>& reason) {
  if (!on_end_) return;
  const auto self = shared_from_this();
  if (reason) {
    const wire::Reply reply = failure_reply(0, *reason);
    spdlog::warn("dropping a client: {}", reply.failure().message());
    channel_.send(reply);
  } else if (!plain_jobs_) {
    // Its memory is about to be wiped, so a client that is still there must not take it to another worker.
    channel_.send(failure_reply(0, Error(ErrorCode::device_lost, "the daemon has dropped this client")));
  }
  channel_.close();
  tenancy_->leave();
  if (plain_jobs_) plain_jobs_->abandon();
  std::exchange(on_end_, nullptr)();
}

void Session::handle(wire::Request& request, Descriptor descriptor) {
  ++setting_.engine.facilities().counters.requests;
  const auto whole =
      std::make_shared<std::pair<wire::Request, Descriptor>>(std::move(request), std::move(descriptor));
  const Task answer = [self = shared_from_this(), whole] {
    try {
      const wire::Reply reply = self->perform(whole->first, std::move(whole->second));
      if (reply.body_case() != wire::Reply::BODY_NOT_SET) self->channel_.send(reply);
    } catch (const std::exception& error) {
      const wire::Reply reply = failure_reply(whole->first.id(), error);
      self->channel_.send(reply);
      if (const Error failure = from_wire(reply.failure()); failure.code() == ErrorCode::protocol)
        self->setting_.loop.post([self] { self->end(); });
    }
  };
  const wire::Request& kept = whole->first;
  if (kept.has_submit() && plain_jobs_) return std::thread(answer).detach();
  if (kept.has_load() || kept.has_inspect() || (kept.has_opencl() && is_about_a_program(kept.opencl())))
    return setting_.workshop.compilers().post(answer);
  if (kept.has_add_region() || kept.has_open_queue() || kept.has_opencl())
    return setting_.workshop.allocators().post(answer);
  answer();
}

wire::Reply Session::perform(const wire::Request& request, Descriptor descriptor) {
  wire::Reply reply = done_reply(request.id());
  if (request.has_submit() && plain_jobs_) {
    *reply.mutable_result() = plain_jobs_->run(request.submit());
  } else if (request.has_load()) {
    *reply.mutable_loaded() = load(request.load());
  } else if (request.has_inspect()) {
    *reply.mutable_inspection() =
        inspect(setting_.workshop.device(), *tenancy_->program(request.inspect().program()),
                request.inspect().kernel());
  } else if (request.has_add_region()) {
    if (!add_region(request, std::move(descriptor))) reply.clear_body();
  } else if (request.has_open_queue()) {
    tenancy_->open_queue(options_of(request.open_queue()), std::move(descriptor),
                         request.open_queue().more_follow());
  } else if (request.has_cancel()) {
    tenancy_->cancel(QueueId(request.cancel().queue()), request.cancel().sequence(),
                     reply_when_freed(request.id()));
    reply.clear_body();
  } else if (request.has_opencl()) {
    reply.set_opencl(perform_forwarded(*tenancy_, request.opencl(), std::move(descriptor)));
  } else if (request.has_unload()) {
    tenancy_->unload(request.unload(), reply_when_freed(request.id()));
    reply.clear_body();
  } else if (request.has_release_region()) {
    tenancy_->release(request.release_region(), reply_when_freed(request.id()));
    reply.clear_body();
  } else {
    fail(ErrorCode::invalid_argument, "a worker does not take this request");
  }
  return reply;
}

wire::Loaded Session::load(const wire::Load& request) {
  Workshop& workshop = setting_.workshop;
  if (!request.has_source())
    return describe(*tenancy_->load(request.program(), workshop.restore(request.binary())));
  const auto binary = workshop.compile(from_wire(request.source()));
  wire::Loaded loaded = describe(*tenancy_->load(request.program(), binary));
  loaded.set_binary(to_bytes(*binary));
  return loaded;
}

bool Session::add_region(const wire::Request& request, Descriptor descriptor) {
  const wire::AddRegion& region = request.add_region();
  if (!region.device_bytes()) {
    tenancy_->pin(region.region(), std::move(descriptor));
  } else if (descriptor) {
    tenancy_->inherit(region.region(), region.device_bytes(), {std::move(descriptor), region.address()});
  } else if (Deed deed = tenancy_->allocate(region.region(), region.device_bytes()); deed.descriptor) {
    wire::Reply reply;
    reply.set_id(request.id());
    reply.mutable_deed()->set_address(deed.address);
    channel_.send(reply, std::move(deed.descriptor));
    return false;
  }
  return true;
}

Receipt Session::reply_when_freed(std::uint64_t id) {
  return make_receipt([weak = weak_from_this(), id] {
    // During unwinding, the failure is the reply.
    if (const auto self = weak.lock(); self && !std::uncaught_exceptions())
      self->channel_.send(done_reply(id));
  });
}

}  // namespace lull::daemon
