#pragma once

#include <functional>

#include "daemon/worker/gate.hpp"
#include "daemon/worker/resources.hpp"

namespace lull::daemon {

class Lane;

// One client, as the engine's thread knows it.
struct Tenant {
  // How the engine reaches the client.
  std::function<void(QueueId, std::uint64_t sequence, const Error&)> tell_refused;
  std::function<void(QueueId, std::uint64_t first, std::uint64_t last, const Error&)> tell_overdue;
  std::function<void()> tell_progress;
  std::function<void(const Error&)> expel;

  Table<RegionId, std::shared_ptr<Region>> regions;
  Table<ProgramId, std::shared_ptr<LoadedProgram>> programs;
  Table<QueueId, std::shared_ptr<Lane>> queues;
  std::vector<Lane*> lanes;  // those of `queues`
  Descriptor output;         // where its kernels print, if anywhere

  Parts parts;  // of a device whose shares live in one worker; it never changes
  std::optional<Gate> gate;
  // For any thread: the queues that it opens get urgent streams.
  std::atomic<bool> is_urgent = false;

  // Its records are not read yet.
  bool is_moving_in = false;
  // No more of its records are read. Its resources go when its last job has ended.
  bool has_left = false;
};

}  // namespace lull::daemon
