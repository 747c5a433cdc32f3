#pragma once

#include "client/src/id_pool.hpp"
#include "client/src/lane.hpp"
#include "client/src/slab_pool.hpp"
#include "client/src/worker_link.hpp"
#include "proto/limits.hpp"
#include "proto/predictor.hpp"

namespace lull::detail {

class Core;

// A client's stay with one worker, and so with one back end and device.
class Session {
 public:
  Session(Core& core, DaemonLink daemon, wire::Language language);

  Core& core() const { return core_; }
  WorkerLink& link() { return link_; }
  const DeviceInfo& device() const { return device_; }
  Doorbell& doorbell() const { return link_.doorbell_page().as<Doorbell>(); }
  bool uses_host_memory() const { return link_.attached().uses_host_memory(); }
  bool writes_completion() const { return link_.attached().writes_completion(); }
  bool wakes_unasked() const { return link_.attached().wakes_unasked(); }
  std::uint64_t largest_region() const { return link_.attached().largest_region(); }

  // These need the client's lock.

  Predictor& predictor() { return predictor_; }
  SlabPool& device_pool() { return device_pool_; }
  IdPool& program_ids() { return program_ids_; }
  const std::vector<std::unique_ptr<Lane>>& lanes() const { return lanes_; }
  void return_lane(Lane& lane);
  // Keeps something alive until all that has been submitted so far has finished.
  void hold(const std::shared_ptr<void>& thing);
  // Unloads the program, and frees its id, when the last copy is dropped. That needs the lock too.
  std::shared_ptr<void> unloading(std::uint32_t program);

  // Whether so many dropped queues have unfinished jobs that `borrow_lane` may sleep.
  bool has_backlog() const;

  // These must not have it.

  // An idle lane, for the caller alone until it is returned.
  Lane& borrow_lane(LaneKind kind);
  // Makes sure that the worker knows a host slab.
  void introduce(Slab& slab);
  // Throws for any refused job that no wait has reported.
  void throw_unreported();

 private:
  void hear(const wire::Reply& event);
  std::vector<Lane*> all_lanes();

  Core& core_;
  WorkerLink link_;
  DeviceInfo device_;
  Predictor predictor_;
  IdPool program_ids_{max_programs, "programs"};
  IdPool queue_ids_{max_queues, "queues"};
  SlabPool device_pool_;
  // Adding a lane takes this lock too, since the link's thread must never wait for the client's.
  std::mutex lanes_mutex_;
  std::vector<std::unique_ptr<Lane>> lanes_;
  std::vector<Lane*> spare_lanes_;
};

}  // namespace lull::detail
