#pragma once

#include <lull/lull.hpp>

#include "client/src/copiers.hpp"
#include "client/src/damage.hpp"
#include "client/src/mutex.hpp"
#include "client/src/session.hpp"

namespace lull::detail {

// What only the OpenCL driver asks for.
struct DriverOptions {
  std::string partition;
  void (*on_progress)() = nullptr;  // runs on the link's thread, whenever `fd` would turn readable
};

// Who is asking for what, from the options and the environment.
wire::Hello hello_for(const ConnectOptions& options);

// What all handles of one client share. One lock guards its rings and its bookkeeping, and is never held
// while waiting.
class Core : public std::enable_shared_from_this<Core> {
 public:
  static std::shared_ptr<Core> connect(const ConnectOptions& options, const DriverOptions& driver = {});
  ~Core();

  Mutex& mutex() { return mutex_; }
  Wait default_wait() const { return wait_; }
  const Devices& devices() const { return devices_; }
  const std::string& name() const { return route_.hello.name(); }
  const std::string& group() const { return route_.hello.group(); }
  Duration timeout() const { return timeout_; }
  Duration reconnect() const { return reconnect_; }
  // Whether it serves the OpenCL driver.
  bool is_forwarding() const { return on_progress_; }

  // A forked child shares our memory and sockets but lacks our threads, so it must leave everything alone.
  bool is_inherited() const { return fork_generation_ != forks_.load(std::memory_order_relaxed); }
  void throw_if_inherited() const {
    if (is_inherited()) refuse_child();
  }

  // These need the lock.

  // Frees what was dropped while jobs were using it, if they have ended.
  void let_go();
  RegionId new_region_id() { return RegionId(region_ids_.take()); }
  void release(Slab& slab);
  // Until then, nothing is damaged or lost.
  bool has_lost_a_worker() const { return has_lost_a_worker_; }
  Damage& damage() { return damage_; }
  void add_damage(Damage&& more);
  // Whether `fd` has been called.
  bool reports_progress() const { return progress_fd_ >= 0; }

  // These must not have it.

  // With `detect`, the one that was asked for last, or any.
  Session& session_for(Language language);
  // Host memory if `session` is null or works on host memory.
  std::shared_ptr<Block> allocate(Session* session, std::uint64_t bytes);
  // Serializes the moving of buffers between back ends.
  std::mutex& moving() { return moving_; }

  Copiers& copiers() { return copiers_; }

  int fd();
  void poll();
  void signal_progress() const;

 private:
  Core(const ConnectOptions& options, const DriverOptions& driver);

  [[noreturn]] static void refuse_child();

  std::unique_ptr<Slab> new_slab(Session* device_session, std::uint64_t bytes);
  void reclaim_everything(SlabPool& pool);
  // Returns whether any job has ended so far.
  bool ask_for_progress();

  static inline std::atomic<unsigned> forks_ = 0;
  const unsigned fork_generation_ = forks_;
  Wait wait_ = Wait::automatic;
  void (*const on_progress_)();
  const Duration timeout_;
  const Duration reconnect_;
  DaemonLink::Route route_;
  Devices devices_;
  std::uint64_t most_host_bytes_ = 0;
  Descriptor progress_;
  std::atomic<int> progress_fd_ = -1;

  Copiers copiers_;
  std::mutex moving_;
  std::mutex attaching_;
  std::unique_ptr<DaemonLink> unattached_;

  Mutex mutex_;
  IdPool region_ids_{max_regions, "regions of memory"};
  std::atomic<bool> has_lost_a_worker_ = false;
  Damage damage_;
  SlabPool host_pool_;
  std::vector<std::unique_ptr<Session>> sessions_;  // lost ones too, which handles still point to
  Session* latest_ = nullptr;
};

}  // namespace lull::detail
