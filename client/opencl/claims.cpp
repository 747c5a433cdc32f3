#include "client/opencl/claims.hpp"

#include <map>

#include "client/opencl/queue.hpp"

namespace lull::icd {
namespace {

bool needs_moving(const Residence& residence, std::size_t device) {
  return !residence.holders.contains(device) && (residence.on_host || !residence.holders.empty());
}

void move_to(Memory& root, std::size_t device) {
  Residence& residence = root.residence();
  if (residence.on_host) {
    root.upload(device, residence.on_host);
    residence.on_host = nullptr;
    residence.parcel.reset();
    return;
  }
  for (const auto& [stream, job] : residence.writers) job.wait();
  residence.writers.clear();
  const auto parcel = std::make_unique_for_overwrite<std::byte[]>(root.layout().bytes());
  root.download(*residence.holders.begin(), parcel.get());
  root.upload(device, parcel.get());
}

}  // namespace

std::optional<remote::Job> run_claimed(const Queue& queue, std::span<const Access> accesses, bool may_wait,
                                       const Work& work) {
  const auto may_move = [](const Access& access) {
    return access.memory->root().residence().may_move.load();
  };
  if (std::ranges::none_of(accesses, may_move)) return work(may_wait);
  const std::size_t device = queue.device_index();

  // Ordered by address, so that two commands cannot each have a lock that the other wants.
  std::map<Memory*, bool> roots;
  for (const Access& access : accesses)
    if (may_move(access)) roots[&access.memory->root()] |= access.writes;
  std::vector<std::unique_lock<std::mutex>> locks;
  for (const auto& [root, writes] : roots) {
    auto& lock = locks.emplace_back(root->residence().mutex, std::defer_lock);
    if (may_wait)
      lock.lock();
    else if (!lock.try_lock() || needs_moving(root->residence(), device))
      return std::nullopt;
  }

  for (const Access& access : accesses) access.memory->make_copy(device);
  for (const auto& [root, writes] : roots) {
    if (needs_moving(root->residence(), device)) move_to(*root, device);
    root->residence().holders.insert(device);
    root->residence().may_move = queue.context().has_several_devices();
  }

  std::optional<remote::Job> job = work(may_wait);
  for (const auto& [root, writes] : roots) {
    Residence& residence = root->residence();
    if (!job || !writes || !residence.may_move) continue;
    residence.holders = {device};
    std::erase_if(residence.writers,
                  [](const auto& writer) { return writer.second.status() <= CL_COMPLETE; });
    residence.writers[&queue.stream()] = *job;
  }
  return job;
}

}  // namespace lull::icd
