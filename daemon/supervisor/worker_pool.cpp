#include "daemon/supervisor/worker_pool.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <climits>

#include "daemon/link/worker_counters.hpp"
#include "proto/messages.hpp"

namespace lull::daemon {
namespace {

// Then the kernels of a client that has left are killed with their worker.
constexpr Duration time_to_drain = 2s;
// Killing a worker frees its memory no faster, so this is only for one that hangs.
constexpr Duration time_to_free = 10s;
constexpr Duration wait_for_counters = 200ms;

wire::JobCounts counts_of(const WorkerCounters& counters, bool is_gone) {
  wire::JobCounts counts;
  counts.set_jobs_completed(counters.jobs_completed);
  counts.set_jobs_failed(is_gone ? counters.jobs_started - counters.jobs_completed
                                 : counters.jobs_refused.load());
  counts.set_launches(counters.launches);
  counts.set_fused_jobs(counters.fused_jobs);
  counts.set_chained_jobs(counters.chained_jobs);
  return counts;
}

void add(wire::JobCounts& total, const wire::JobCounts& more) {
  total.set_jobs_completed(total.jobs_completed() + more.jobs_completed());
  total.set_jobs_failed(total.jobs_failed() + more.jobs_failed());
  total.set_launches(total.launches() + more.launches());
  total.set_fused_jobs(total.fused_jobs() + more.fused_jobs());
  total.set_chained_jobs(total.chained_jobs() + more.chained_jobs());
}

}  // namespace

WorkerPool::WorkerPool(EventLoop& loop, Children& children, Discovery& discovery, const Settings& settings)
    : loop_(loop), children_(children), discovery_(discovery), settings_(settings) {}

TenantId WorkerPool::admit(Applicant applicant) {
  const TenantId id{++last_tenant_};
  waiting_.push_back({id, std::move(applicant)});
  place_waiting();
  return id;
}

void WorkerPool::place_waiting() {
  Promises promises;
  next_start_ = never;
  waiting_.remove_if([&](Waiting& waiting) {
    try {
      Worker* worker = worker_for(waiting, promises);
      if (worker) hand_over(waiting, *worker);
      return worker != nullptr;
    } catch (const Error& error) {
      loop_.post([on_lost = waiting.applicant.on_lost, error] { on_lost(error); });
      return true;
    }
  });
  back_off_ =
      next_start_ == never ? nullptr : loop_.after(next_start_ - Clock::now(), [this] { place_waiting(); });
}

// Returns null if the applicant is to wait. A worker that is freeing its last client's memory is ready far
// sooner than a new one.
WorkerPool::Worker* WorkerPool::worker_for(Waiting& waiting, Promises& promises) {
  const Applicant& applicant = waiting.applicant;
  const auto find = [&](auto suits) {
    const auto found = std::ranges::find_if(workers_, [&](const Worker& worker) {
      return !worker.is_ending && worker.berth == applicant.berth && suits(worker);
    });
    return found == workers_.end() ? nullptr : &*found;
  };
  const auto is_own = [&](const std::string& group) { return !group.empty() && group == applicant.group; };

  if (Worker* ours = find([&](const Worker& each) { return !each.tenants.empty() && is_own(each.group); }))
    return ours;
  if (find([&](const Worker& each) { return promises.contains(&each) && is_own(promises[&each]); }))
    return nullptr;
  if (Worker* warm = find([](const Worker& each) { return each.is_warm(); })) return warm;
  const Worker* soon =
      find([&](const Worker& each) { return each.is_warm_or_soon() && !promises.contains(&each); });
  if (!soon) soon = start_for(waiting);
  if (soon) promises[soon] = applicant.group;
  return nullptr;
}

void WorkerPool::hand_over(Waiting& waiting, Worker& worker) {
  Applicant& applicant = waiting.applicant;
  worker.group = applicant.group;
  worker.tenants[waiting.id] = std::move(applicant.on_lost);
  wire::Order order;
  applicant.is_plain ? order.set_serve_plain(std::uint64_t(waiting.id))
                     : order.set_serve(std::uint64_t(waiting.id));
  order.set_first_part(applicant.parts.first);
  order.set_parts(applicant.parts.count);
  if (applicant.regime.ByteSizeLong()) add_regime(order, waiting.id, applicant.regime, worker);
  worker.process.channel->send(order, std::move(applicant.socket));
  worker.timer = nullptr;
}

void WorkerPool::add_regime(wire::Order& order, TenantId tenant, const wire::Regime& regime, Worker& worker) {
  *order.mutable_regime() = regime;
  order.mutable_regime()->set_client(std::uint64_t(tenant));
  if (worker.has_commons) return;
  wire::Order first;
  first.mutable_commons();
  worker.process.channel->send(first, duplicate(commons_.descriptor()));
  worker.has_commons = true;
}

void WorkerPool::govern(TenantId tenant, const wire::Regime& regime) {
  for (Waiting& waiting : waiting_)
    if (waiting.id == tenant) waiting.applicant.regime = regime;
  for (Worker& worker : workers_) {
    if (!worker.tenants.contains(tenant)) continue;
    wire::Order order;
    add_regime(order, tenant, regime, worker);
    worker.process.channel->send(order);
  }
}

void WorkerPool::cancel_jobs(TenantId tenant) {
  wire::Order order;
  order.set_cancel(std::uint64_t(tenant));
  for (Worker& worker : workers_)
    if (worker.tenants.contains(tenant)) worker.process.channel->send(order);
}

void WorkerPool::dismiss(TenantId tenant) {
  waiting_.remove_if([&](const Waiting& waiting) { return waiting.id == tenant; });
  for (Worker& worker : workers_) {
    if (!worker.tenants.erase(tenant)) continue;
    worker.leaving.insert(tenant);
    wire::Order order;
    order.set_dismiss(std::uint64_t(tenant));
    worker.process.channel->send(order);
    review(worker);
  }
}

void WorkerPool::hear(Worker& worker, const wire::Report& report) {
  if (report.has_counted() && !worker.awaiting_count.empty()) worker.awaiting_count.pop_front();
  worker.is_drained |= report.has_drained();
  if (report.has_ready()) welcome(worker, report.ready());
  if (report.has_fault() && !worker.is_ready) {
    fail_start(worker, from_wire(report.fault()));
  } else if (report.has_fault()) {
    worker.fault = from_wire(report.fault());
    end(worker);
  }
  if (report.has_held_up() && worker.is_warm_or_soon() && !worker.is_warm()) {
    worker.is_held_up = true;
    review(worker);
  }
  if (report.has_departed()) {
    worker.tenants.erase(TenantId(report.departed()));
    worker.leaving.erase(TenantId(report.departed()));
    review(worker);
  }
}

void WorkerPool::review(Worker& worker) {
  if (!worker.tenants.empty() || worker.is_ending) return;
  if (worker.is_outdated && worker.is_warm()) return end(worker);
  const Duration stay = worker.is_warm()    ? settings_.keep_warm
                        : worker.is_held_up ? time_to_drain
                                            : time_to_free;
  worker.timer = loop_.after(stay, [this, &worker] { end(worker); });
  if (worker.is_warm()) {
    worker.is_held_up = false;
    worker.group.clear();
    worker.vacant_since = Clock::now();
  }
  place_waiting();

  std::vector<Worker*> warm;
  for (Worker& each : workers_)
    if (each.is_warm() && each.berth.shares_card_with(worker.berth)) warm.push_back(&each);
  if (warm.size() > settings_.most_warm) end(**std::ranges::min_element(warm, {}, &Worker::vacant_since));
}

void WorkerPool::end(Worker& worker) {
  worker.is_ending = true;
  children_.kill(worker.process.pid);
  place_waiting();
}

void WorkerPool::bury(const Worker& worker, const Children::Fate& fate) {
  const WorkerCounters& counters = worker.counters->as<WorkerCounters>();
  add(of_former_workers_, counts_of(counters, true));
  std::string cause = worker.fault ? worker.fault->what() : "its worker " + fate.text;
  if (!worker.fault && fate.is_bad_access && counters.jobs_started)
    cause += ": a kernel crashed, most likely by reaching outside its arrays";
  if (!worker.fault && fate.is_crash && !counters.requests) blame_device(worker, cause, false);
  const bool has_own_code = worker.fault && worker.fault->code() != ErrorCode::internal;
  const Error error(has_own_code ? worker.fault->code() : ErrorCode::device_lost,
                    fmt::format("{}: {}", worker.berth.label(), cause));
  const auto tenants = worker.tenants;
  if (tenants.empty()) {
    spdlog::info("worker {} has ended", worker.process.pid);
  } else {
    spdlog::warn("lost worker {} on {}", worker.process.pid, error.what());
    ++workers_lost_;
  }
  workers_.remove_if([&](const Worker& each) { return &each == &worker; });
  for (const auto& tenant : tenants) tenant.second(error);
  place_waiting();
}

int WorkerPool::busyness(const wire::Device& device, const Environment& driver_variables,
                         const std::string& group) const {
  const Berth berth{device, driver_variables};
  if (troubles_.failure_of(berth, Troubles::Match::berth)) return INT_MAX;
  const auto is_ours = [&](const Berth& other, const std::string& its_group) {
    return !group.empty() && its_group == group && other.driver_variables == driver_variables;
  };
  int clients = 0;
  bool has_warm_worker = false;
  for (const Worker& worker : workers_) {
    if (!worker.berth.shares_card_with(berth) || worker.is_ending) continue;
    if (!worker.tenants.empty() && is_ours(worker.berth, worker.group)) return -1;
    clients += int(worker.tenants.size()) + worker.is_held_up;
    has_warm_worker |= worker.is_warm_or_soon() && worker.berth.driver_variables == driver_variables;
  }
  for (const Waiting& waiting : waiting_) {
    if (!waiting.applicant.berth.shares_card_with(berth)) continue;
    if (is_ours(waiting.applicant.berth, waiting.applicant.group)) return -1;
    ++clients;
  }
  return 2 * clients + !has_warm_worker;
}

void WorkerPool::mark_failing(wire::Devices& devices, const Environment& driver_variables) const {
  for (wire::Device& device : *devices.mutable_found()) {
    const Berth berth{device, driver_variables};
    const std::string* cause = troubles_.failure_of(berth, Troubles::Match::card);
    device.set_is_failing(cause);
    if (cause) devices.add_problems(fmt::format("{}: {}", berth.label(), *cause));
  }
}

pid_t WorkerPool::worker_of(TenantId tenant) const {
  const auto found =
      std::ranges::find_if(workers_, [&](const Worker& worker) { return worker.tenants.contains(tenant); });
  return found == workers_.end() ? 0 : found->process.pid;
}

void WorkerPool::outdate() {
  for (Worker& worker : workers_) {
    worker.is_outdated = true;
    if (worker.is_warm()) end(worker);
  }
}

bool WorkerPool::drain(const std::set<pid_t>& spared) {
  wire::Order order;
  order.mutable_drain();
  bool is_done = true;
  for (Worker& worker : workers_) {
    if (worker.tenants.empty() || spared.contains(worker.process.pid)) continue;
    if (!std::exchange(worker.is_draining, true)) worker.process.channel->send(order);
    is_done &= worker.is_drained;
  }
  return is_done;
}

void WorkerPool::update_counters(Task on_updated) {
  // It fires when the last worker has answered or gone, or at the timeout.
  struct Pending {
    Task task;
    Subscription timeout;
    EventLoop& loop;
    ~Pending() {
      if (task) loop.post(std::move(task));
    }
  };
  const std::shared_ptr<Pending> pending(new Pending{std::move(on_updated), nullptr, loop_});
  pending->timeout =
      loop_.after(wait_for_counters, [late = pending.get()] { std::exchange(late->task, nullptr)(); });
  wire::Order order;
  order.mutable_count();
  for (Worker& worker : workers_) {
    if (worker.is_warm() || !worker.is_ready) continue;
    worker.awaiting_count.push_back(pending);
    worker.process.channel->send(order);
  }
}

void WorkerPool::describe(wire::Status& status) const {
  *status.mutable_totals() = of_former_workers_;
  status.set_worker_restarts(workers_lost_);
  for (const Worker& worker : workers_) {
    wire::Status::Worker& entry = *status.add_workers();
    entry.set_pid(worker.process.pid);
    entry.set_device(worker.berth.device.id() + worker.berth.partition);
    entry.set_group(worker.group);
    entry.set_clients(worker.tenants.size());
    *entry.mutable_counts() = counts_of(worker.counters->as<WorkerCounters>(), false);
    add(*status.mutable_totals(), entry.counts());
  }
}

}  // namespace lull::daemon
