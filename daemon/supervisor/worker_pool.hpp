#pragma once

#include <list>
#include <set>

#include "daemon/link/worker.pb.h"
#include "daemon/schedule/commons.hpp"
#include "daemon/schedule/parts.hpp"
#include "daemon/supervisor/discovery.hpp"
#include "daemon/supervisor/troubles.hpp"
#include "proto/shared_memory.hpp"

namespace lull::daemon {

// Names one client's stay in one worker.
enum class TenantId : std::uint64_t {};

// Starts workers, gives clients to those that are ready, keeps a few warm, and reports their loss.
class WorkerPool {
 public:
  struct Applicant {
    Berth berth;
    std::string group;
    bool is_plain = false;
    Descriptor socket;  // the worker's end
    std::function<void(const Error&)> on_lost;
    Parts parts;  // of a device whose shares live in one worker
    wire::Regime regime;
  };

  WorkerPool(EventLoop& loop, Children& children, Discovery& discovery, const Settings& settings);

  TenantId admit(Applicant applicant);
  void dismiss(TenantId tenant);
  void govern(TenantId tenant, const wire::Regime& regime);
  void cancel_jobs(TenantId tenant);
  Commons& commons() const { return commons_.as<Commons>(); }

  // Lower for the card that a new client had better use.
  int busyness(const wire::Device& device, const Environment& driver_variables,
               const std::string& group) const;
  void mark_failing(wire::Devices& devices, const Environment& driver_variables) const;
  // 0 while it has none.
  pid_t worker_of(TenantId tenant) const;

  // Today's workers serve no further client or group, since they have the settings of their start.
  void outdate();
  // Has all but `spared` start no more jobs. Returns whether their clients' running jobs have ended.
  bool drain(const std::set<pid_t>& spared);

  // Calls back once the workers' counters are up to date, or soon in any case.
  void update_counters(Task on_updated);
  void describe(wire::Status& status) const;

 private:
  struct Worker {
    Children::Child process{};
    Berth berth;
    std::string group;
    std::optional<SharedMemory> counters;
    std::map<TenantId, std::function<void(const Error&)>> tenants;
    std::set<TenantId> leaving;  // their jobs may still run
    std::optional<Error> fault;
    TimePoint started = Clock::now();
    bool is_ready = false;
    bool is_held_up = false;  // by a kernel or a compile for those who are leaving
    bool is_ending = false;
    bool is_outdated = false;
    bool is_draining = false;
    bool is_drained = false;
    bool has_commons = false;
    Subscription timer;
    TimePoint vacant_since;
    std::list<std::shared_ptr<void>> awaiting_count;

    bool is_warm() const { return is_ready && !is_ending && tenants.empty() && leaving.empty(); }
    bool is_warm_or_soon() const { return !is_ending && tenants.empty() && !is_held_up; }
  };
  struct Waiting {
    TenantId id;
    Applicant applicant;
    int starts = 0;                // of workers for it
    std::optional<Error> refusal;  // what it gets in place of another start
  };

  // The group, if any, of the client that waits for each worker.
  using Promises = std::map<const Worker*, std::string>;

  void place_waiting();
  Worker* worker_for(Waiting& waiting, Promises& promises);
  Worker* start_for(Waiting& waiting);
  void make_room();
  void hand_over(Waiting& waiting, Worker& worker);
  void add_regime(wire::Order& order, TenantId tenant, const wire::Regime& regime, Worker& worker);
  Worker& start_worker(const Applicant& applicant);
  void hear(Worker& worker, const wire::Report& report);
  void welcome(Worker& worker, const wire::Device& opened);
  void fail_start(Worker& worker, const Error& error, bool has_hung = false);
  void blame_device(const Worker& worker, const std::string& cause, bool has_hung);
  void review(Worker& worker);
  void end(Worker& worker);
  void bury(const Worker& worker, const Children::Fate& fate);

  EventLoop& loop_;
  Children& children_;
  Discovery& discovery_;
  const Settings& settings_;
  SharedMemory commons_ = SharedMemory::create("lull-commons", sizeof(Commons));
  std::list<Worker> workers_;
  std::list<Waiting> waiting_;
  Troubles troubles_;
  TimePoint next_start_ = never;  // of those that are being put off
  Subscription back_off_;
  std::uint64_t last_tenant_ = 0;
  wire::JobCounts of_former_workers_;
  std::uint64_t workers_lost_ = 0;
};

}  // namespace lull::daemon
