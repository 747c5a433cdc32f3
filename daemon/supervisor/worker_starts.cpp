// The part of the pool that takes a worker from its start until it is ready, or has failed.
#include <spdlog/spdlog.h>

#include <algorithm>

#include "daemon/link/worker_counters.hpp"
#include "daemon/supervisor/worker_pool.hpp"
#include "proto/fail.hpp"

namespace lull::daemon {
namespace {

// Kills from outside cost the device nothing, but a client must not wait through them for ever.
constexpr int most_starts_for_a_client = 20;

}  // namespace

WorkerPool::Worker* WorkerPool::start_for(Waiting& waiting) {
  const Berth& berth = waiting.applicant.berth;
  // Only its burial tells whether this one crashed.
  const auto is_unexplained = [&](const Worker& worker) {
    return worker.is_ending && !worker.is_ready && !worker.fault && worker.berth == berth;
  };
  if (std::ranges::any_of(workers_, is_unexplained)) return nullptr;
  if (waiting.refusal) throw *waiting.refusal;
  if (const TimePoint next = troubles_.next_start(berth); next > Clock::now()) {
    next_start_ = std::min(next_start_, next);
    return nullptr;
  }
  if (++waiting.starts > most_starts_for_a_client)
    fail(ErrorCode::no_device,
         "{}: its workers keep being killed as they start; the host may be out of memory", berth.label());
  make_room();
  return &start_worker(waiting.applicant);
}

void WorkerPool::make_room() {
  const std::uint64_t running = std::ranges::count(workers_, false, &Worker::is_ending);
  if (running < settings_.most_workers) return;
  const auto spare = std::ranges::find_if(workers_, &Worker::is_warm);
  if (spare == workers_.end())
    fail(ErrorCode::out_of_memory,
         "the daemon has {} workers, which is its limit; let clients share one with --group, or raise "
         "limits.workers in its settings",
         running);
  spare->is_ending = true;
  children_.kill(spare->process.pid);
}

WorkerPool::Worker& WorkerPool::start_worker(const Applicant& applicant) {
  std::list<Worker> started(1);
  Worker& worker = started.front();
  worker.berth = applicant.berth;
  worker.counters = SharedMemory::create("lull-counters", sizeof(WorkerCounters));
  worker.process = children_.start({"--worker", worker.berth.device.id() + worker.berth.partition},
                                   overlaid(worker.berth.driver_variables, worker.berth.detour),
                                   worker.counters->descriptor(),
                                   [this, &worker](const Children::Fate& fate) { bury(worker, fate); });
  worker.process.channel->listen<wire::Report>(
      [this, &worker](wire::Report& report, Descriptor) { hear(worker, report); },
      [this, &worker](const std::optional<Error>&) { end(worker); });
  worker.timer = loop_.after(settings_.discovery_timeout, [this, &worker] {
    fail_start(worker, Error(ErrorCode::no_device, "its driver hung while starting"), true);
  });
  workers_.splice(workers_.end(), started);
  spdlog::info("started worker {} for {}", worker.process.pid, worker.berth.device.id());
  return worker;
}

void WorkerPool::welcome(Worker& worker, const wire::Device& opened) {
  if (worker.berth.partition.empty() && !is_alike(opened, worker.berth.device))
    return fail_start(worker, Error(ErrorCode::no_device, "it is gone, and another device has its number"));
  worker.is_ready = !worker.is_ending;
  troubles_.note_start(worker.berth);
  review(worker);
}

void WorkerPool::fail_start(Worker& worker, const Error& error, bool has_hung) {
  if (worker.fault) return;
  worker.fault = error;
  // A full card or a wrong sub-device says nothing about the next client's chances.
  if (error.code() == ErrorCode::out_of_memory || error.code() == ErrorCode::invalid_argument) {
    for (Waiting& waiting : waiting_)
      if (waiting.applicant.berth == worker.berth)
        waiting.refusal = Error(error.code(), fmt::format("{}: {}", worker.berth.label(), error.what()));
  } else {
    blame_device(worker, error.what(), has_hung);
  }
  end(worker);
}

void WorkerPool::blame_device(const Worker& worker, const std::string& cause, bool has_hung) {
  spdlog::warn("worker {} failed on {}: {}", worker.process.pid, worker.berth.label(), cause);
  troubles_.note_crash(worker.berth, worker.started, cause, has_hung);
  discovery_.doubt(worker.berth.driver_variables);
}

}  // namespace lull::daemon
