#pragma once

#include "client/src/aftermath.hpp"
#include "client/src/id_pool.hpp"
#include "client/src/lane.hpp"
#include "client/src/slab_pool.hpp"
#include "proto/launch_record.hpp"
#include "proto/limits.hpp"
#include "proto/predictor.hpp"

namespace lull::detail {

class Core;

// What it takes to understand a program's launch records.
struct KnownProgram {
  std::vector<KernelLayout> kernels;
  // If it keeps state: the session's `started_records` when it was loaded.
  std::optional<std::uint64_t> pristine_at;
  Verdict loss;  // of that state
};

// A client's use of one back end and device, through one worker after another.
class Session {
 public:
  Session(Core& core, std::unique_ptr<DaemonLink> daemon, wire::Language language);
  ~Session() { close(); }
  // Returns when the session has ended.
  void close() { lifeline_.close(); }

  Core& core() const { return core_; }
  WorkerLink& link() { return link_; }
  // Whether it serves the OpenCL driver.
  bool is_forwarding() const;
  const DeviceInfo& device() const { return device_; }
  Doorbell& doorbell() const { return lifeline_.doorbell(); }
  bool uses_host_memory() const { return lifeline_.attached().uses_host_memory(); }
  bool writes_completion() const { return lifeline_.attached().writes_completion(); }
  bool wakes_unasked() const { return lifeline_.attached().wakes_unasked(); }
  std::uint64_t largest_region() const { return lifeline_.attached().largest_region(); }

  // Null if there is none.
  Lane* lane(QueueId id);
  std::vector<Lane*> all_lanes();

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

  void add_program(ProgramId id, std::vector<KernelLayout> kernels, bool keeps_state);
  // Null if there is none.
  const KnownProgram* program(ProgramId id) const;
  // Of those whose kernels may have run.
  void lose_programs_state(const Verdict& verdict);
  bool has_lost_programs() const { return lost_programs_; }
  std::uint64_t started_records() const;

  // Whether so many dropped queues have unfinished jobs that `borrow_lane` may sleep.
  bool has_backlog() const;

  // These must not have it.

  // An idle lane, for the caller alone until it is returned.
  Lane& borrow_lane(LaneKind kind);
  // Makes sure that the worker knows a host slab.
  void introduce(Slab& slab);
  void note_refusal(QueueId queue, std::uint64_t sequence, const Error& error);
  // Throws for any refused job that no wait has reported.
  void throw_unreported();

  // False once the OpenCL driver has made something that a new worker could not make again.
  std::atomic<bool> can_be_rebuilt = true;

 private:
  Core& core_;
  Aftermath aftermath_{*this};
  Lifeline lifeline_;
  WorkerLink& link_;
  DeviceInfo device_;
  Predictor predictor_;
  IdPool program_ids_{max_programs, "programs"};
  IdPool queue_ids_{max_queues, "queues"};
  std::map<ProgramId, KnownProgram> programs_;
  std::size_t lost_programs_ = 0;
  SlabPool device_pool_;
  // Adding a lane takes this lock too, since the link's thread must not wait for the client's while a worker
  // lives.
  std::mutex lanes_mutex_;
  std::vector<std::unique_ptr<Lane>> lanes_;
  std::vector<Lane*> spare_lanes_;
  std::atomic<bool> has_refusals_ = false;
};

}  // namespace lull::detail
