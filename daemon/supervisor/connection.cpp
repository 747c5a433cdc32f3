#include "daemon/supervisor/connection.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "daemon/schedule/device_choice.hpp"
#include "proto/fail.hpp"
#include "proto/limits.hpp"
#include "proto/messages.hpp"
#include "proto/opencl.pb.h"
#include "proto/spawn.hpp"
#include "proto/terms.hpp"

namespace lull::daemon {
namespace {

// A longer reply holds arrays or a compiler's log, and goes to the client unread.
constexpr std::size_t longest_reply_to_read = 4096;

Language checked(wire::Language language) {
  if (!wire::Language_IsValid(language))
    fail(ErrorCode::invalid_argument, "there is no language number {}", int(language));
  return Language(language);
}

std::string_view back_end_for(const wire::Submit& job) {
  const wire::Source& source = job.source();
  return back_end_of(language_of(checked(source.language()), source.name(), source.text()));
}

// The OpenCL platforms with only the devices that a client asked for, and without those that this empties.
std::string platforms_for(const wire::Devices& devices, std::string_view wanted, std::uint32_t units) {
  const bool wants_any = wanted.empty() || wanted == "auto";
  if (wants_any && !units) return devices.platforms();
  std::optional<Error> refusal;
  const auto has_units = [&](const wire::Device& device) {
    try {
      return !units || parts_for(device, units) > 0;
    } catch (const Error& error) {
      refusal = error;
      return false;
    }
  };
  wire::cl::Platforms all;
  wire::cl::Platforms chosen;
  all.ParseFromString(devices.platforms());
  for (wire::cl::Platform& platform : *all.mutable_platforms()) {
    auto& own = *platform.mutable_devices();
    const auto is_unwanted = [&](const wire::cl::Device& device) {
      return std::ranges::none_of(devices.found(), [&](const wire::Device& found) {
        return found.id() == device.id() && (wants_any || is_wanted(devices, wanted, found)) &&
               has_units(found);
      });
    };
    own.erase(std::remove_if(own.begin(), own.end(), is_unwanted), own.end());
    if (!own.empty()) *chosen.add_platforms() = std::move(platform);
  }
  if (refusal && chosen.platforms().empty()) throw *refusal;
  return chosen.SerializeAsString();
}

}  // namespace

template <class Task>
auto Connection::guarded(Task task) {
  return [weak = weak_from_this(), task = std::move(task)](const auto&... arguments) {
    const auto self = weak.lock();
    if (!self) return;
    try {
      task(arguments...);
    } catch (const std::exception& error) {
      self->finish(failure_reply(0, error));
    }
  };
}

Connection::Connection(const Services& services, Descriptor socket, std::uint64_t id, pid_t pid, Task on_end)
    : services_(services),
      channel_(services.loop, std::move(socket)),
      pid_(pid),
      on_end_(std::move(on_end)),
      member_(id, pid) {
  member_.on_new_regime = [this] {
    if (tenant_) services_.workers.govern(*tenant_, member_.regime);
  };
  member_.cancel_jobs = [this] {
    if (tenant_) services_.workers.cancel_jobs(*tenant_);
  };
  channel_.listen<SkimmedRequest>(
      [this](SkimmedRequest& incoming, Descriptor) { guarded([&] { handle(incoming); })(); },
      [this](const std::optional<Error>& error) { error ? tell(*error) : close(); });
}

void Connection::describe(wire::Status::Client& client) const {
  client.set_pid(pid_);
  client.set_name(hello_.name());
  client.set_worker_pid(worker());
  *client.mutable_terms() = to_wire(member_.ruling.terms);
  client.set_is_too_hot(member_.is_too_hot);
}

void Connection::tell(const Error& error) { finish(failure_reply(0, error)); }

void Connection::take_no_more() {
  takes_requests_ = false;
  channel_.pause();
}

void Connection::handle(SkimmedRequest& incoming) {
  const wire::Request& request = incoming.request;
  pending_ = request.id();
  channel_.pause();
  // The reply is the end of the connection.
  if (request.has_stop()) return services_.stop_daemon();
  if (request.has_hello()) greet(request.hello());
  if (!seat_ && (!hello_.name().empty() || request.has_attach() || request.has_submit())) {
    seat_ = services_.seats.take(services_.settings.most_clients);
    membership_ = services_.governor.enroll(member_);
  }
  if (request.has_hello() && membership_) services_.governor.review(member_);
  if (request.has_submit() && relay_ && relay_back_end_ == back_end_for(request.submit()))
    return relay(incoming);
  const bool needs_sensors = request.hello().terms().max_temp() || request.steer().terms().max_temp();
  const auto kept = std::make_shared<SkimmedRequest>(std::move(incoming));
  if (!needs_sensors) return find_and_answer(kept, true);
  services_.governor.sensors().when_known(guarded([this, kept] { find_and_answer(kept, true); }));
}

void Connection::find_and_answer(const std::shared_ptr<SkimmedRequest>& incoming, bool may_look_again) {
  const auto on_found = [=, this, asked = Clock::now()](const Discovery::Findings& findings) {
    try {
      answer(*incoming, findings);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::no_device || !may_look_again || findings.time > asked) throw;
      // The device may have come since.
      services_.discovery.doubt(driver_variables_);
      find_and_answer(incoming, false);
    }
  };
  services_.discovery.find(driver_variables_, guarded(on_found));
}

void Connection::greet(const wire::Hello& hello) {
  if (const std::uint32_t theirs = hello.protocol_version(); theirs && theirs != protocol_version)
    fail(ErrorCode::protocol, "the client speaks protocol {} and the daemon {} (lulld {}, process {}); {}",
         theirs, protocol_version, LULL_VERSION, ::getpid(),
         theirs > protocol_version ? "run `lull stop`, so that a newer daemon starts"
                                   : "restart or rebuild the program, so that it uses the newer lull");
  if (tenant_) fail(ErrorCode::invalid_argument, "`hello` must come before any job");
  if (hello.ByteSizeLong() > max_hello_bytes)
    fail(ErrorCode::invalid_argument, "`hello` is over {} bytes", max_hello_bytes);
  if (hello.partition().find_first_not_of("/:,-0123456789") != std::string::npos)
    fail(ErrorCode::invalid_argument, "the way to a sub-device is malformed");
  if (hello.units() && !hello.partition().empty())
    fail(ErrorCode::invalid_argument, "a client with --units cannot make sub-devices");
  member_.own = from_wire(hello.terms());
  member_.own.is_paused.reset();
  member_.serial = hello.serial();
  member_.group = hello.group();
  member_.has_units = hello.units() != 0;
  hello_ = hello;
  driver_variables_.clear();
  for (const std::string& entry : hello.driver_variables())
    if (is_driver_variable(entry) && entry.find('=') != entry.npos) driver_variables_.push_back(entry);
  std::ranges::sort(driver_variables_);
}

void Connection::answer(SkimmedRequest& incoming, const Discovery::Findings& findings) {
  const auto offer = [&](wire::Devices& devices) {
    devices = findings.devices;
    const bool has_platforms = incoming.request.has_hello() && hello_.wants_platforms();
    devices.set_platforms(has_platforms ? platforms_for(devices, hello_.device(), hello_.units()) : "");
    services_.workers.mark_failing(devices, driver_variables_);
  };
  const wire::Request& request = incoming.request;
  wire::Reply reply;
  is_client_ = tenant_ || !(request.has_status() || request.has_steer());
  if (request.has_hello()) {
    if (!hello_.device().empty()) choose(findings, "");
    if (member_.own.max_temp > 0) services_.governor.require_sensor(findings.devices, hello_.device());
    offer(*reply.mutable_welcome()->mutable_devices());
    reply.mutable_welcome()->set_most_host_bytes(services_.settings.most_pinned_bytes);
    finish(std::move(reply));
  } else if (request.has_attach()) {
    if (tenant_) fail(ErrorCode::invalid_argument, "this connection has a worker already");
    const Language language = checked(request.attach().language());
    Descriptor socket = join_worker(
        choose(findings, language == Language::detect ? "" : back_end_of(language)), findings.devices, false);
    watch_process();
    finish(done_reply(0), std::move(socket));
  } else if (request.has_submit()) {
    join_for_plain_jobs(incoming, findings);
    relay(incoming);
  } else if (request.has_steer()) {
    reply.set_steered(services_.governor.steer(request.steer(), findings.devices));
    finish(std::move(reply));
  } else if (request.has_status()) {
    offer(*reply.mutable_status()->mutable_devices());
    services_.workers.update_counters(guarded([this, reply] {
      wire::Reply whole = reply;
      services_.describe_daemon(*whole.mutable_status());
      finish(std::move(whole));
    }));
  } else {
    fail(ErrorCode::invalid_argument, "the request is empty, or not one for the daemon's socket");
  }
}

Berth Connection::choose(const Discovery::Findings& findings, std::string_view back_end) const {
  const auto busyness = [this](const wire::Device& device) {
    return services_.workers.busyness(device, driver_variables_, hello_.group());
  };
  return {choose_device(findings.devices, hello_.device(), back_end, busyness), driver_variables_,
          hello_.partition(), findings.detour};
}

Descriptor Connection::join_worker(Berth berth, const wire::Devices& devices, bool is_plain) {
  if (member_.own.max_temp > 0) services_.governor.sensors().require(berth.device.uuid(), berth.label());
  auto [ours, theirs] = socket_pair();
  member_.use(berth.device, devices);
  services_.governor.review(member_);
  const auto on_lost = [this, is_plain](const Error& error) {
    leave_worker();
    // A plain client has nothing in a worker between its jobs.
    if (is_relaying_) return tell(error);
    if (!is_plain) channel_.send(failure_reply(0, error));
  };
  WorkerPool::Applicant applicant{.berth = std::move(berth),
                                  .group = hello_.group(),
                                  .is_plain = is_plain,
                                  .socket = std::move(theirs),
                                  .on_lost = guarded(on_lost),
                                  .regime = member_.regime};
  if (hello_.units()) give_units(applicant);
  tenant_ = services_.workers.admit(std::move(applicant));
  return std::move(ours);
}

void Connection::give_units(WorkerPool::Applicant& applicant) {
  share_ = services_.allotments.take(applicant.berth, hello_.units());
  if (applicant.berth.device.id().starts_with("cuda:")) {
    // Processes take turns on a card, so shares run at once only inside one worker.
    applicant.group = "(units)";
    applicant.parts = share_->parts;
  } else {
    applicant.berth.partition = fmt::format("/units:{}+{}", share_->parts.first, share_->parts.count);
  }
}

void Connection::leave_worker() {
  relay_.reset();
  share_.reset();
  if (!tenant_) return;
  services_.workers.dismiss(*std::exchange(tenant_, std::nullopt));
  member_.leave_device();
  services_.governor.review(member_);
}

// A child that the client forked keeps its sockets open after it has died.
void Connection::watch_process() {
  if (Descriptor process = follow_process(pid_); process)
    process_exit_ = services_.loop.whenever_readable(std::move(process), [this] { end(); });
}

void Connection::join_for_plain_jobs(const SkimmedRequest& incoming, const Discovery::Findings& findings) {
  if (tenant_ && !relay_) fail(ErrorCode::invalid_argument, "after `attach`, jobs go through the ring");
  const std::string_view back_end = back_end_for(incoming.request.submit());
  Berth berth = choose(findings, back_end);
  leave_worker();
  relay_.emplace(services_.loop, join_worker(std::move(berth), findings.devices, true));
  relay_back_end_ = back_end;
  relay_->listen<std::string>(
      [this](std::string& frame, Descriptor) { guarded([&] { pass_back(frame); })(); },
      [](const std::optional<Error>&) {});
}

void Connection::relay(SkimmedRequest& incoming) {
  is_relaying_ = true;
  relay_->forward(std::move(incoming.frame));
}

void Connection::pass_back(std::string& frame) {
  if (frame.size() > longest_reply_to_read) {
    channel_.forward(std::move(frame));
    return take_next();
  }
  wire::Reply reply;
  decode_body(body_of(frame), reply);
  finish(std::move(reply));
}

void Connection::finish(wire::Reply reply, Descriptor descriptor) {
  reply.set_id(pending_.value_or(0));
  channel_.send(reply, std::move(descriptor));
  if (reply.failure().code() != wire::Failure::PROTOCOL) return take_next();
  spdlog::warn("dropping process {}: {}", pid_, reply.failure().message());
  close();
}

void Connection::take_next() {
  pending_.reset();
  is_relaying_ = false;
  if (takes_requests_) channel_.resume();
}

// A client that has shut only its sending side still reads.
void Connection::close() {
  leave_worker();
  channel_.when_sent([this] { end(); });
}

void Connection::end() {
  const auto self = shared_from_this();
  leave_worker();
  on_end_();
}

}  // namespace lull::daemon
